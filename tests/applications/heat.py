"""The heat equation on a ring of strips."""
import sys

import numpy
from mpi4py import MPI

world = MPI.COMM_WORLD
above, below = (world.rank - 1) % world.size, (world.rank + 1) % world.size
strip = numpy.random.default_rng(world.rank).random((602, 600))
for step in range(int(sys.argv[1])):
    MPI.Request.Waitall([world.Irecv(strip[0], above, 0), world.Irecv(strip[-1], below, 1),
                         world.Isend(strip[-2], below, 0), world.Isend(strip[1], above, 1)])
    strip[1:-1, 1:-1] = (strip[:-2, 1:-1] + strip[2:, 1:-1] + strip[1:-1, :-2]
                         + strip[1:-1, 2:]) / 4
    if step % 10 == 0:
        squares = world.gather(float((strip[1:-1] ** 2).sum()))
        if world.rank == 0:
            print("heat", step, repr(sum(squares)))

"""mpi4py loads MPI late, and receives objects through matched probes."""
import os

from mpi4py import MPI

world = MPI.COMM_WORLD
left, right = (world.rank - 1) % world.size, (world.rank + 1) % world.size
for round in range(5):
    request = world.isend({"from": world.rank}, right, round)
    assert world.recv(source=left, tag=round) == {"from": left}
    request.wait()
world.Sendrecv_replace(bytearray(1000), right, 9, left, 9)
os.write(1, b"finished %d\n" % world.rank)  # in one piece, or mpirun mixes the lines

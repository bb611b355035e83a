"""Traces programs/tour.c, and says what it does."""
import harness

RANKS, ROUNDS, BYTES = 4, 3, 4000


def trace(directory):
    """Returns the program's facts."""
    binary = harness.offload_program("views/programs/tour.c", mpi=True)
    return harness.facts(harness.trace(directory, binary, directory.parent / "scratch-file",
                                       ranks=RANKS, options=["--callers", 2]).stdout)


def messages():
    """(sender, receiver, bytes, tag), sorted."""
    return sorted((rank, (rank + hop) % RANKS, size, tag) for rank in range(RANKS)
                  for hop, size, tag in [(2, 56, 100), (1, 72, 101)]
                  + [(1, BYTES, tag) for tag in range(ROUNDS)])

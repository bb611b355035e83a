"""Made-up jobs of any size, and what benchmark/generate_trace.c puts into them."""
from harness import BUILD, facts, run

START, STEP = 1_000_000_000, 100_000


def generate(directory, ranks=3, threads=2, steps=3, ranks_per_host=None):
    """Writes the rank archives and returns the number of events."""
    return int(run([BUILD / "tests" / "generate_trace", directory, ranks, threads, steps,
                    ranks_per_host or ranks]).stdout)


def messages(ranks, steps):
    """(sender, receiver, bytes, tag, send time, receive time), with times from the start."""
    return sorted((rank, (rank + 1) % ranks, 1000 + step, 7,
                   (step + 1) * STEP + 300, (step + 1) * STEP + 75_000)
                  for rank in range(ranks) for step in range(steps))


def loop_time(rank, thread, step):
    return 20_000 + (step * 131 + thread * 977 + rank * 613) % 20_000


def journal(directory, *features, seed=1, threads=5, regions=20, steps=30):
    """Leaves a journal of benchmark/generate_journal.c, and returns that program's counts."""
    return facts(run([BUILD / "tests" / "generate_journal", directory, seed, threads, regions,
                      steps, *features]).stdout)

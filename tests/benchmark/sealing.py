"""Measures the sealer alone, on a kernel of overhead.c and on ten times as much of it."""
import argparse
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness  # noqa: E402
import warm_memory  # noqa: E402


def leave_journal(directory, kernel, operations):
    """Kills the launcher once the program has ended, so that it does not seal."""
    binary = harness.program("benchmark/overhead.c", "-O2", mpi=True)
    script = f"{shlex.quote(str(binary))} {kernel} {operations}; kill -KILL $PPID"
    harness.trace(directory, "sh", "-c", script, check=None, status=None,
                  env={"OMP_NUM_THREADS": "1"})


def seal(kernel, operations):
    """Returns wall seconds, user seconds and peak MiB."""
    with tempfile.TemporaryDirectory(dir=harness.BUILD) as directory:
        leave_journal(directory, kernel, operations)
        timed = harness.run(["time", "-f", "%e %U %M", harness.WEFT, "seal", directory])
        assert (Path(directory) / "rank-0/traces.otf2").exists()
    wall, user, kibibytes = map(float, timed.stderr.split()[-3:])
    return wall, user, kibibytes / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", nargs="?", default="dependences")
    parser.add_argument("--operations", type=int, default=1_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    warm_memory.add_option(parser)
    options = parser.parse_args()
    warm_memory.keep(options)

    sizes = [options.operations, 10 * options.operations]
    rounds = [[seal(options.kernel, size) for size in sizes] for _ in range(options.rounds)]
    print(f"{'operations':>12} {'wall s':>8} {'user s':>8} {'MiB':>8}")
    for size, samples in zip(sizes, zip(*rounds)):
        wall, user, memory = map(statistics.median, zip(*samples))
        print(f"{size:12} {wall:8.2f} {user:8.2f} {memory:8.0f}")


if __name__ == "__main__":
    main()

"""Measures the sealer alone, on a kernel of overhead.c and on ten times as much of it, or on
generated journals of ranks with many threads."""
import argparse
import shlex
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import generated  # noqa: E402
import harness  # noqa: E402
import warm_memory  # noqa: E402


def leave_journal(directory, kernel, operations):
    """Kills the launcher once the program has ended, so that it does not seal."""
    binary = harness.program("benchmark/overhead.c", "-O2", mpi=True)
    script = f"{shlex.quote(str(binary))} {kernel} {operations}; kill -KILL $PPID"
    harness.trace(directory, "sh", "-c", script, check=None, status=None,
                  env={"OMP_NUM_THREADS": "1"})


def seal(directory):
    """Returns wall seconds, user seconds and peak MiB."""
    timed = harness.run(["time", "-f", "%e %U %M", harness.WEFT, "seal", directory])
    assert (Path(directory) / "rank-0/traces.otf2").exists()
    wall, user, kibibytes = map(float, timed.stderr.split()[-3:])
    return wall, user, kibibytes / 1024


def seal_kernel(kernel, operations):
    with tempfile.TemporaryDirectory(dir=harness.BUILD) as directory:
        leave_journal(directory, kernel, operations)
        return seal(directory)


def seal_generated(feature, threads, operations):
    """The times are nanoseconds for one task, or for one thread's part in a parallel loop."""
    share = operations // threads
    shape = {"regions": 1, "steps": 2 * share} if feature == "tasks" else {"regions": share,
                                                                           "steps": 1}
    with tempfile.TemporaryDirectory(dir=harness.BUILD) as directory:
        made = generated.journal(directory, feature, threads=threads, **shape)
        wall, user, memory = seal(directory)
    [count] = made["tasks" if feature == "tasks" else "chunks"]
    return 1e9 * wall / count, 1e9 * user / count, memory


def print_medians(names, rounds):
    for name, samples in zip(names, zip(*rounds)):
        wall, user, memory = map(statistics.median, zip(*samples))
        print(f"{name:>12} {wall:8.2f} {user:8.2f} {memory:8.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernel", nargs="?", default="dependences")
    parser.add_argument("--operations", type=int, default=1_000_000)
    parser.add_argument("--threads", type=int, nargs="+", metavar="COUNT",
                        help="generate tasks and loops on that many threads instead")
    parser.add_argument("--rounds", type=int, default=5)
    warm_memory.add_option(parser)
    options = parser.parse_args()
    warm_memory.keep(options)

    if options.threads:
        cases = [(feature, count) for feature in ("tasks", "loops") for count in options.threads]
        print(f"{'threads':>12} {'wall ns':>8} {'user ns':>8} {'MiB':>8}")
        print_medians([f"{feature} {count}" for feature, count in cases],
                      [[seal_generated(*case, options.operations) for case in cases]
                       for _ in range(options.rounds)])
    else:
        sizes = [options.operations, 10 * options.operations]
        print(f"{'operations':>12} {'wall s':>8} {'user s':>8} {'MiB':>8}")
        print_medians(sizes, [[seal_kernel(options.kernel, size) for size in sizes]
                              for _ in range(options.rounds)])


if __name__ == "__main__":
    main()

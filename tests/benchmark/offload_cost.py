"""Measures what tracing adds to one small kernel on a host device. The goal is 1000 ns."""
import argparse
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS)]
import harness  # noqa: E402
import warm_memory  # noqa: E402


def cpu_nanoseconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1e9


def measure(command, count):
    """For one kernel: by the program's timer, wall time and CPU time with sealing, and bytes."""
    with tempfile.TemporaryDirectory(dir=harness.BUILD) as folder:
        start, cpu = time.perf_counter_ns(), cpu_nanoseconds()
        output = harness.run([*command, count], cwd=folder).stdout
        wall, cpu = time.perf_counter_ns() - start, cpu_nanoseconds() - cpu
        size = sum(path.stat().st_size for path in Path(folder).rglob("*") if path.is_file())
    return harness.facts(output)["nanoseconds"][0], wall / count, cpu / count, size / count


def medians(samples):
    return [statistics.median(column) for column in zip(*samples)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["bare", "mapped", "nowait"])
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--count", type=int, default=500_000, help="kernels in one run")
    warm_memory.add_option(parser)
    options = parser.parse_args()
    warm_memory.keep(options)
    binary = harness.offload_program("benchmark/offload.c", "-O2")

    print(f"Medians of {options.rounds} rounds. Added ns and bytes are for one kernel.")
    print(f"{'':8} {'untraced':>9} {'in run':>9} {'total':>9} {'CPU':>9} {'bytes':>9}")
    for kernel in options.kernels:
        plain, traced = [], []
        for _ in range(options.rounds):
            plain.append(measure([binary, kernel], options.count))
            traced.append(measure([harness.WEFT, "run", "-o", "trace", binary, kernel],
                                  options.count))
        added = [ours - base for ours, base in zip(medians(traced), medians(plain))]
        print(f"{kernel:8}", *(f"{value:9.0f}" for value in (medians(plain)[0], *added)),
              flush=True)


if __name__ == "__main__":
    main()

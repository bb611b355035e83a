"""Runs real programs untraced and traced. Checks results, trace and message counts, and gives the
slowdown, sealing included, with its 95% confidence interval. Needs the Debian packages lammps,
gromacs, quantum-espresso, quantum-espresso-data, hpcc, python3-mpi4py and python3-numpy."""
import argparse
import math
import os
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import applications  # noqa: E402
import harness  # noqa: E402

# Student's t for 95% and 1, 2, ... degrees of freedom. The last is on the safe side for more.
STUDENT = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14]


class Job:
    def __init__(self, application, folder, size, ranks):
        self.application, self.folder, self.ranks = application, folder, ranks
        self.command = application.prepare(folder, size, ranks)
        self.trace = folder / "trace"
        self.env = applications.environment(application)
        self.launcher = harness.MPIRUN
        if ranks * application.threads <= len(os.sched_getaffinity(0)):
            self.env.update(OMPI_MCA_mpi_yield_when_idle="0", OMP_WAIT_POLICY="active")
            self.launcher = ["mpirun", "--map-by", f"slot:pe={application.threads}",
                             "--use-hwthread-cpus"]

    def run(self, is_traced, env=None):
        """Returns the seconds and the results."""
        if is_traced:
            shutil.rmtree(self.trace, ignore_errors=True)
        tracer = [harness.WEFT, "run", "-o", self.trace] if is_traced else []
        start = time.monotonic()
        output = harness.run([*self.launcher, "-n", self.ranks, *tracer, *self.command],
                             cwd=self.folder, env={**self.env, **(env or {})}, timeout=None).stdout
        return time.monotonic() - start, self.application.results(self.folder, output)


def verify(job):
    """Returns the results and the faults. One run is both traced and monitored, since HPCC sends
    as many messages as it has time for."""
    _, results = job.run(True, applications.monitoring(job.folder))
    check = harness.weft("check", job.trace, status=None, timeout=None)
    report = harness.report(job.trace)["messages"]
    found = report["matched"], report["bytes"]
    counted = tuple(counter.total() for counter in applications.monitored(job.folder))
    size = sum(path.stat().st_size for path in job.trace.glob("rank-*/**/*"))
    print(f"  {found[0]:,} messages, {found[1]:,} bytes; the trace takes {size / 1e6:.1f} MB")
    return results, [text for text, applies in [
        ("it gave no results", not results),
        (f"weft check says: {check.stdout}{check.stderr}", check.returncode),
        (f"{report['unmatched']} messages are unmatched", report["unmatched"]),
        (f"Open MPI counts {counted[0]:,} messages, {counted[1]:,} bytes", found != counted),
    ] if applies]


def compare(job, rounds):
    """Returns the faults."""
    expected, faults = verify(job)
    seconds = {False: [], True: []}
    for number in range(rounds):
        # Taking turns at going first cancels a steady change in the machine's speed.
        for is_traced in (bool(number % 2), not number % 2):
            duration, results = job.run(is_traced)
            seconds[is_traced].append(duration)
            if results != expected:
                faults.append(f"round {number + 1} gave other results "
                              + ("traced" if is_traced else "untraced"))
    slowdowns = [100 * (traced / untraced - 1) for untraced, traced in zip(*seconds.values())]
    margin = (STUDENT[min(rounds - 1, len(STUDENT)) - 1] * statistics.stdev(slowdowns)
              / math.sqrt(rounds) if rounds > 1 else math.inf)
    print(f"  untraced {statistics.mean(seconds[False]):.2f} s, traced "
          f"{statistics.mean(seconds[True]):.2f} s: slowdown {statistics.mean(slowdowns):+.2f}% "
          f"± {margin:.2f}% over {rounds} rounds")
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="APPLICATION",
                        help=f"any of {', '.join(applications.APPLICATIONS)}; all by default")
    parser.add_argument("--rounds", type=int, default=5, help="pairs of runs (default 5)")
    parser.add_argument("--ranks", type=int, default=2, help="default 2")
    parser.add_argument("--short", action="store_true", help="use inputs of a few seconds")
    parser.add_argument("--size", type=int, help="the input's steps, k-points or order")
    options = parser.parse_args()
    if options.rounds < 1 or set(options.names) - set(applications.APPLICATIONS):
        parser.error("it takes at least one round, and only the applications that --help lists")
    sys.stdout.reconfigure(line_buffering=True)
    has_failed = False
    for name in options.names or applications.APPLICATIONS:
        application = applications.APPLICATIONS[name]
        size = options.size or (application.short if options.short else application.long)
        print(f"{name}: {application.input.format(size)}; "
              f"{options.ranks} ranks, {application.threads} threads each")
        with tempfile.TemporaryDirectory() as folder:
            faults = compare(Job(application, Path(folder), size, options.ranks), options.rounds)
        print("  " + ("; ".join(faults) or "same results, a sound trace, and Open MPI's counts"))
        has_failed |= bool(faults)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())

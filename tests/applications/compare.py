"""Runs real programs untraced and traced. Checks results, trace and message counts, and gives the
slowdown, sealing included, with its 95% confidence interval. Needs the Debian packages lammps,
gromacs, quantum-espresso, quantum-espresso-data, hpcc, python3-mpi4py and python3-numpy."""
import argparse
import math
import os
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import applications  # noqa: E402
import harness  # noqa: E402
import turns  # noqa: E402

# Student's t for 95% and 1, 2, ... degrees of freedom. The last is on the safe side for more.
STUDENT = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14]


class Job:
    def __init__(self, application, folder, size, ranks, is_traced):
        self.application, self.folder = application, folder
        folder.mkdir()
        self.trace = folder / "trace"
        self.env = applications.environment(application)
        launcher = harness.MPIRUN
        if ranks * application.threads <= len(os.sched_getaffinity(0)):
            self.env.update(OMPI_MCA_mpi_yield_when_idle="0", OMP_WAIT_POLICY="active")
            launcher = ["mpirun", "--map-by", f"slot:pe={application.threads}",
                        "--use-hwthread-cpus"]
        tracer = [harness.WEFT, "run", "-o", self.trace] if is_traced else []
        self.command = [*launcher, "-n", ranks, *tracer, *application.prepare(folder, size, ranks)]

    def new_run(self, env=None):
        shutil.rmtree(self.trace, ignore_errors=True)
        if self.application.varies_heap:
            # Python copies this to the heap, as it does all but the shortest variables.
            self.env["PADDING"] = "x" * random.randrange(65536, 65536 + 4096)
        return turns.TimedJob(self.command, {**self.env, **(env or {})}, self.folder,
                              lambda: self.application.may_rest(self.folder))

    def results(self, run):
        return self.application.results(self.folder, run.output())


def verify(job):
    """Returns the results and the faults. One run is both traced and monitored, since HPCC sends
    as many messages as it has time for."""
    run = job.new_run(applications.monitoring(job.folder))
    turns.run_in_turns([run])
    results = job.results(run)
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


def compare(untraced, traced, rounds):
    """Returns the faults."""
    expected, faults = verify(traced)
    seconds = []
    for number in range(rounds):
        runs = [untraced.new_run(), traced.new_run()]
        turns.run_in_turns(runs[::-1] if number % 2 else runs)
        seconds.append([run.seconds for run in runs])
        faults += [f"round {number + 1} gave other results {job.folder.name}"
                   for job, run in zip((untraced, traced), runs) if job.results(run) != expected]
    slowdowns = [100 * (with_weft / without - 1) for without, with_weft in seconds]
    means = [statistics.mean(column) for column in zip(*seconds)]
    margin = (STUDENT[min(rounds - 1, len(STUDENT)) - 1] * statistics.stdev(slowdowns)
              / math.sqrt(rounds) if rounds > 1 else math.inf)
    print(f"  untraced {means[0]:.2f} s, traced {means[1]:.2f} s: slowdown "
          f"{statistics.mean(slowdowns):+.2f}% ± {margin:.2f}% over {rounds} rounds: "
          + " ".join(f"{slowdown:+.2f}" for slowdown in slowdowns))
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
    random.seed(0)
    sys.stdout.reconfigure(line_buffering=True)
    has_failed = False
    for name in options.names or applications.APPLICATIONS:
        application = applications.APPLICATIONS[name]
        size = options.size or (application.short if options.short else application.long)
        print(f"{name}: {application.input.format(size)}; "
              f"{options.ranks} ranks, {application.threads} threads each")
        with tempfile.TemporaryDirectory() as folder:
            untraced, traced = (Job(application, Path(folder, side), size, options.ranks, is_traced)
                                for side, is_traced in (("untraced", False), ("traced", True)))
            faults = compare(untraced, traced, options.rounds)
        print("  " + ("; ".join(faults) or "same results, a sound trace, and Open MPI's counts"))
        has_failed |= bool(faults)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())

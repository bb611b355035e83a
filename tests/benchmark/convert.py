"""Times the converters beside `otf2-print --silent`, on a long trace and on a wide one."""
import argparse
import dataclasses
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import generated  # noqa: E402
import harness  # noqa: E402

OPEN_FILES = 1024
# The goal for each converter's time on the long trace, as a ratio to otf2-print.
GOALS = {"check": 1.5, "report": 2, "paraver": 2, "perfetto": 2}


@dataclasses.dataclass
class Sample:
    wall: float
    cpu: float
    memory: float  # peak MiB


def limit_open_files():
    resource.setrlimit(resource.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))


def measure(command):
    os.sync()  # or this command pays for writing back the last one's output
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL,
                          preexec_fn=limit_open_files) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{command} failed")
    return Sample(time.perf_counter() - start, usage.ru_utime + usage.ru_stime,
                  usage.ru_maxrss / 1024)


def run_round(trace, steps):
    """One sample of each step, and the MiB that it wrote."""
    shutil.rmtree(trace / "merged", ignore_errors=True)
    output = trace / "output"
    for step in steps:
        output.mkdir()
        if step == "otf2-print":
            command = [step, "--silent", trace / "merged/traces.otf2"]
        else:
            target = ["-o", output / step] if step in ("paraver", "perfetto") else []
            command = [harness.WEFT, step, trace, *target]
        sample = measure(command)
        size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file()) // 2**20
        shutil.rmtree(output)
        yield step, sample, size
        if step == "paraver":  # what the file system alone takes for that much
            yield "  dd of it", measure(["dd", "if=/dev/zero", f"of={output}", "bs=1M",
                                         f"count={size}", "status=none"]), size
            output.unlink()


def benchmark(folder, ranks, threads, wanted_events, repeats, per_event_before=None):
    """Prints a table, and returns each step's seconds per event."""
    steps_of_job = max(1, -(-wanted_events // (ranks * (16 + 25 * threads))))
    with tempfile.TemporaryDirectory(dir=folder) as name:
        trace = Path(name)
        events = generated.generate(trace, ranks, threads, steps_of_job, min(ranks, 16))
        # otf2-print needs a file descriptor for each location.
        floor = ["otf2-print"] if ranks * threads < OPEN_FILES // 2 else []
        samples, sizes = {}, {}
        for _ in range(repeats):
            for step, sample, size in run_round(trace, ["merge", *floor, *GOALS]):
                samples.setdefault(step, []).append(sample)
                sizes[step] = size

    per_event = {step: statistics.median(each.wall for each in runs) / events
                 for step, runs in samples.items()}
    print(f"\n{ranks} ranks x {threads} threads, {events:,} events, medians of {repeats}\n"
          f"{'':11}{'wall s':>8}{'CPU s':>8}{'ns/event':>10}{'peak MiB':>10}{'output MiB':>12}")
    for step, runs in samples.items():
        verdict = ""
        if step in GOALS and per_event_before:
            verdict = f"{per_event[step] / per_event_before[step]:.2f} x the long trace's (goal 3)"
        elif step in GOALS:
            verdict = (f"{per_event[step] / per_event['otf2-print']:.2f} x otf2-print "
                       f"(goal {GOALS[step]})")
        print(f"{step:11}{per_event[step] * events:8.2f}"
              f"{statistics.median(each.cpu for each in runs):8.2f}{per_event[step] * 1e9:10.1f}"
              f"{max(each.memory for each in runs):10.0f}{sizes[step]:12.0f}  {verdict}",
              flush=True)
    return per_event


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000_000, help="in each trace")
    parser.add_argument("--ranks", type=int, default=4096, help="of the wide trace; 0 skips it")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", help="where to work; needs about 120 bytes for each event")
    options = parser.parse_args()
    long = benchmark(options.folder, 4, 2, options.events, options.repeats)
    if options.ranks:
        benchmark(options.folder, options.ranks, 8, options.events, options.repeats, long)


if __name__ == "__main__":
    main()

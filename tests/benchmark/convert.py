"""Times the converters beside `otf2-print --silent`: on generated traces, long and wide, and on
those of the tracing benchmark's kernels."""
import argparse
import dataclasses
import os
import resource
import shlex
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
import overhead  # noqa: E402
import warm_memory  # noqa: E402

OPEN_FILES = 1024
# The goal for each converter's time on the long trace, as a ratio to otf2-print.
GOALS = {"check": 1.5, "report": 2, "paraver": 2, "perfetto": 2}
# The other ways to read a trace. TRACE and OUTPUT stand for paths.
OTHERS = ["paraver --gzip -o OUTPUT", "paraver --views cpu -o OUTPUT",
          "paraver --views breakdown -o OUTPUT", "perfetto --gzip -o OUTPUT",
          "report --html OUTPUT", "report --ranks 0", "merge --ranks 0-1 -o OUTPUT",
          "paraver --from 1ms -o OUTPUT", "report --from 1ms",
          "report --region '!$omp parallel @made_up.c:14'",
          "export states", "export messages", "export tasks", "compare TRACE", "status"]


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


def command_for(step, trace, output):
    if step == "otf2-print":
        return [step, "--silent", trace / "merged/traces.otf2"]
    name, *words = shlex.split(step)
    if step in ("paraver", "perfetto"):
        words = ["-o", "OUTPUT"]
    paths = {"TRACE": trace, "OUTPUT": output}
    return [harness.WEFT, name, trace, *(paths.get(word, word) for word in words)]


def run_round(trace, steps):
    """One sample of each step, and the MiB that it wrote."""
    shutil.rmtree(trace / "merged", ignore_errors=True)
    output = trace / "output"
    for step in steps:
        output.mkdir()
        sample = measure(command_for(step, trace, output / "result"))
        size = sum(path.stat().st_size for path in output.rglob("*") if path.is_file()) // 2**20
        shutil.rmtree(output)
        yield step, sample, size


def benchmark(title, trace, events, steps, repeats, per_event_before=None):
    """Prints a table, and returns each step's seconds per event."""
    samples, sizes = {}, {}
    for _ in range(repeats):
        for step, sample, size in run_round(trace, ["merge", *steps]):
            samples.setdefault(step, []).append(sample)
            sizes[step] = size

    per_event = {step: statistics.median(each.wall for each in runs) / events
                 for step, runs in samples.items()}
    width = max(map(len, samples)) + 1
    print(f"\n{title}, {events:,} events, medians of {repeats}\n"
          f"{'':{width}}{'wall s':>8}{'CPU s':>8}{'ns/event':>10}{'peak MiB':>10}{'file MiB':>10}")
    for step, runs in samples.items():
        verdict = ""
        if step != "merge" and per_event_before:
            verdict = f"{per_event[step] / per_event_before[step]:.2f} x the long trace's (goal 3)"
        elif step not in ("merge", "otf2-print"):
            verdict = f"{per_event[step] / per_event['otf2-print']:.2f} x otf2-print"
            verdict += f" (goal {GOALS[step]})" if step in GOALS else ""
        print(f"{step:{width}}{per_event[step] * events:8.2f}"
              f"{statistics.median(each.cpu for each in runs):8.2f}{per_event[step] * 1e9:10.1f}"
              f"{max(each.memory for each in runs):10.0f}{sizes[step]:10.0f}  {verdict}",
              flush=True)
    return per_event


def generated_job(options, ranks, threads, steps, per_event_before=None):
    steps_of_job = max(1, -(-options.events // (ranks * (16 + 25 * threads))))
    with tempfile.TemporaryDirectory(dir=options.folder) as name:
        events = generated.generate(Path(name), ranks, threads, steps_of_job, min(ranks, 16))
        return benchmark(f"{ranks} ranks x {threads} threads", Path(name), events, steps,
                         options.repeats, per_event_before)


def traced_kernel(options, name):
    workload = overhead.MAIN[name]
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        trace = Path(folder)
        overhead.measure(workload, [harness.WEFT, "run", "-o", trace],
                         int(workload.operations * options.kernels), options.folder)
        benchmark(name, trace, harness.report(trace)["events"], ["otf2-print", *GOALS],
                  options.repeats)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=100_000_000, help="in each generated trace")
    parser.add_argument("--ranks", type=int, default=4096, help="of the wide trace; 0 skips it")
    parser.add_argument("--others", action="store_true",
                        help="also time the other commands and options")
    parser.add_argument("--kernels", type=float, metavar="SCALE",
                        help="use the kernels' traces instead, at that multiple of their size")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", help="where to work; needs about 120 bytes for each event")
    warm_memory.add_option(parser)
    options = parser.parse_args()
    warm_memory.keep(options)
    if options.kernels:
        for name in "tasks", "regions", "pingpong", "halo":
            traced_kernel(options, name)
        return
    steps = [*GOALS, *OTHERS * options.others]
    long = generated_job(options, 4, 2, ["otf2-print", *steps])
    # otf2-print would need a file descriptor for each location.
    if options.ranks:
        generated_job(options, options.ranks, 8, steps, long)


if __name__ == "__main__":
    main()

"""Measures what tracing adds: each kernel untraced, under weft and under peers, in turns."""
import argparse
import dataclasses
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))
import harness  # noqa: E402
import warm_memory  # noqa: E402


@dataclasses.dataclass
class Workload:
    kernel: str
    operations: int
    ranks: int = 1
    threads: int = 1
    compiler: str = "clang"
    source: str = "overhead.c"
    goal: float = None  # in run, as a ratio to EZTrace
    env: dict = dataclasses.field(default_factory=dict)


FLOOR = "clock only"
COUNTED_OPERATIONS = 20_000
FORTRAN = {"compiler": "gcc", "source": "overhead.f90"}
MAIN = {
    "tasks": Workload("tasks", 400_000, threads=2, goal=0.5),
    "tasks-1": Workload("tasks", 400_000, goal=0.5),
    "regions": Workload("regions", 200_000, threads=2, goal=0.5),
    "pingpong": Workload("pingpong", 1_000_000, ranks=2, goal=0.25),
    "halo": Workload("halo", 200_000, ranks=2, goal=0.25),
}
WIDE = {
    "tasks-gcc": Workload("tasks", 400_000, threads=2, compiler="gcc"),
    "regions-gcc": Workload("regions", 200_000, threads=2, compiler="gcc"),
    "tasks-fortran": Workload("tasks", 400_000, threads=2, **FORTRAN),
    "pingpong-fortran": Workload("pingpong", 1_000_000, ranks=2, **FORTRAN),
    "halo-fortran": Workload("halo", 200_000, ranks=2, **FORTRAN),
    "tasks-detail": Workload("tasks", 400_000, threads=2, env={"WEFT_DETAIL": "runtime"}),
    "regions-bare": Workload("regions", 200_000, threads=2, env={"WEFT_EXCLUDE": "worksharing"}),
    "tasks-paused": Workload("tasks", 400_000, threads=2, env={"WEFT_PAUSED": "yes"}),
    "halo-paused": Workload("halo", 200_000, ranks=2, env={"WEFT_PAUSED": "yes"}),
    "halo-multiple": Workload("halo", 200_000, ranks=2, env={"MULTIPLE": "yes"}),
    "dependences": Workload("dependences", 1_000_000),
    "dependences-scattered": Workload("dependences-scattered", 1_000_000),
    "chunks": Workload("chunks", 2_000_000, threads=2),
    "locks": Workload("locks", 1_000_000, threads=2),
    "marks": Workload("marks", 4_000_000),
    "polls": Workload("polls", 4_000_000, ranks=2),
    "requests": Workload("requests", 1_000_000, ranks=2),
    "communicators": Workload("communicators", 20_000, ranks=2),
    "puts": Workload("puts", 1_000_000, ranks=2),
    "puts-batched": Workload("puts-batched", 2_000_000, ranks=2),
    "start-and-end": Workload("regions", 1, threads=2),
}


@dataclasses.dataclass
class Sample:
    in_run: float  # nanoseconds for one operation, by the kernel's own timer
    total: float  # the same from the wall time of the whole job
    size: float  # bytes left on disk for one operation
    memory: float  # peak MiB of rank 0's program


def eztrace_prefix():
    """Unpacks Debian's package, which cannot be installed beside LLVM 19's runtime."""
    root = harness.BUILD / "eztrace"
    if not (root / "usr/bin/eztrace").exists():
        root.mkdir(exist_ok=True)
        harness.run(["apt-get", "download", "eztrace", "libeztrace0"], cwd=root)
        for package in root.glob("*.deb"):
            harness.run(["dpkg", "-x", package, root])
    libraries = next(root.rglob("libeztrace-ompt.so")).parent
    return ["env", f"LD_LIBRARY_PATH={libraries}", f"EZTRACE_LIBRARY_PATH={libraries}",
            root / "usr/bin/eztrace", "-t", "openmpi ompt"]


def floor_prefix():
    tool = harness.program("benchmark/clock_only.c", "-O2", "-shared", "-fPIC",
                           mpi=True, openmp=False)
    return ["env", f"LD_PRELOAD={tool}"]


def measure(workload, prefix, operations, folder, inspect=lambda output: None):
    """None if the tool fails on this kernel."""
    binary = harness.program(f"benchmark/{workload.source}", "-O2",
                             compiler=workload.compiler, mpi=True)
    binding = "core" if workload.threads == 1 else "none"
    env = {"OMP_NUM_THREADS": str(workload.threads), "OMP_PROC_BIND": "true",
           "OMP_WAIT_POLICY": "active", "OMPI_MCA_mpi_yield_when_idle": "0", **workload.env}
    with tempfile.TemporaryDirectory(dir=folder) as output:
        start = time.perf_counter_ns()
        try:
            result = harness.run(["mpirun", "-n", workload.ranks, "--bind-to", binding, *prefix,
                                  binary, workload.kernel, operations], None, env, cwd=output)
        except subprocess.TimeoutExpired:
            return None
        total = time.perf_counter_ns() - start
        size = sum(path.stat().st_size for path in Path(output).rglob("*") if path.is_file())
        inspect(Path(output))
    found = re.search(r"^result (\S+) (\d+)", result.stdout, re.MULTILINE)
    if result.returncode or not found:
        return None
    return Sample(float(found[1]), total / operations, size / operations, int(found[2]) / 1024)


def count_events(workload, prefix, folder):
    """For one operation, in the OTF2 archives of a short run. EZTrace's do not state how many."""
    counts = []

    def inspect(output):
        for anchor in output.rglob("*.otf2"):
            printed = harness.run(["otf2-print", anchor], status=None).stdout
            counts.append(len(re.findall(r"^[A-Z][A-Z_0-9]+ +\d+ +\d+", printed, re.MULTILINE)))

    measure(workload, prefix, COUNTED_OPERATIONS, folder, inspect)
    return f"{sum(counts) / COUNTED_OPERATIONS:.1f}" if counts else "-"


def median_added(samples, untraced):
    """Each run counts against the untraced one of its round, since the machine's speed drifts."""
    if None in samples:
        return None
    rounds = [[ours - base for ours, base in zip(*map(dataclasses.astuple, pair))]
              for pair in zip(samples, untraced)]
    return Sample(*map(statistics.median, zip(*rounds)))


def is_peer(tool):
    return tool not in ("untraced", "weft", FLOOR)


def is_worth_another_run(tool, runs):
    """Not if the tool has failed, or is a peer that has recorded nothing."""
    return all(run and (run.size >= 1 or not is_peer(tool)) for run in runs)


def print_rows(name, workload, samples, events):
    untraced = samples.pop("untraced")
    base = statistics.median(sample.in_run for sample in untraced)
    print(f"{name:21} {'untraced':10} {f'({base:.0f})':>10}")
    results = {tool: median_added(runs, untraced) for tool, runs in samples.items()}
    ours = results["weft"]
    for tool, added in results.items():
        if not added:
            print(f"{'':21} {tool:10} fails")
            continue
        row = (f"{'':21} {tool:10} {added.in_run:10.0f} {added.total:10.0f} "
               f"{added.size:8.0f} {events.get(tool, ''):>7} {added.memory:7.1f}")
        if is_peer(tool) and added.size < 1:
            row += "   records nothing"
        elif is_peer(tool) and ours:
            row += f" {ours.in_run / added.in_run:7.2f} {ours.total / added.total:6.2f}"
            if tool == "EZTrace" and workload.goal:
                row += f"   goals {workload.goal}, 0.5"
        print(row, flush=True)


def main():
    workloads = {**MAIN, **WIDE}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(MAIN), metavar="WORKLOAD",
                        help=f"all, wide, or some of: {', '.join(workloads)}")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the operations")
    parser.add_argument("--peer", action="append", default=[], metavar="NAME=COMMAND",
                        help="another tracer, as a prefix to the program's command")
    parser.add_argument("--events", action="store_true", help="count what each tool records")
    parser.add_argument("--no-eztrace", action="store_true")
    parser.add_argument("--folder", default=harness.BUILD, help="where the traces go")
    warm_memory.add_option(parser)
    options = parser.parse_args()
    warm_memory.keep(options)
    names = {"all": workloads, "wide": WIDE}.get(options.names[0], options.names)
    if unknown := set(names) - set(workloads):
        parser.error(f"unknown workload {unknown.pop()}")

    tools = {"untraced": [], "weft": [harness.WEFT, "run", "-o", "trace"], FLOOR: floor_prefix()}
    if not options.no_eztrace and shutil.which("apt-get"):
        tools["EZTrace"] = eztrace_prefix()
    for peer in options.peer:
        name, _, command = peer.partition("=")
        tools[name] = shlex.split(command)

    print(f"Medians of {options.rounds} rounds. Added ns, bytes and events are for one operation.")
    print(f"{'':32} {'in run':>10} {'total':>10} {'bytes':>8} {'events':>7} {'MiB':>7}"
          "   weft / peer")
    for name in names:
        workload = workloads[name]
        operations = max(1, int(workload.operations * options.scale))
        samples = {tool: [] for tool in tools if tool != FLOOR or workload.compiler == "clang"}
        for _ in range(options.rounds):
            for tool, runs in samples.items():
                if is_worth_another_run(tool, runs):
                    runs.append(measure(workload, tools[tool], operations, options.folder))
        events = {tool: count_events(workload, tools[tool], options.folder) for tool in samples
                  if options.events and tool not in ("untraced", FLOOR) and all(samples[tool])}
        print_rows(name, workload, samples, events)


if __name__ == "__main__":
    main()

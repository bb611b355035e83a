"""Programs with known kernels and byte counts give exactly those in every view of the trace."""
import collections
import re

import pytest

import archive
import harness
import offload
from views import prv

RANKS = 2
TASK, MODE = 61, 63


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The trace, and for each rank, device and direction the sizes that the program copied."""
    directory = tmp_path_factory.mktemp("ranks") / "trace"
    output = harness.trace(directory, harness.offload_program("device/ranks.c", mpi=True),
                           ranks=RANKS).stdout
    copies = {}
    for name, sizes in harness.facts(output).items():
        rank, device, direction = name.split("/")
        copies[int(rank), f"Device {device}", direction] = sorted(sizes)
    return directory, copies


def kernel_counts(copies):
    """The program runs one kernel for each copy to a device."""
    return {key[:2]: len(sizes) for key, sizes in copies.items() if key[2] == "in"}


def total(copies, direction):
    return sum(sum(sizes) for key, sizes in copies.items() if key[2] == direction)


def grouped(pairs):
    groups = collections.defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return {key: sorted(values) for key, values in groups.items()}


def test_python_reads_the_figures_from_the_merged_archive(job):
    directory, copies = job
    trace = archive.merged(directory)
    operations = offload.operations(trace)
    assert grouped(((each.rank, each.device, each.kind), each.bytes)
                   for each in offload.of_kind(operations, "in", "out")) == copies
    assert collections.Counter((each.rank, each.device) for each in
                               offload.of_kind(operations, "kernel")) == kernel_counts(copies)
    assert all(each.stream.group.creating_location_group.name == f"MPI Rank {each.rank}"
               for each in operations)
    assert {key: values[-1] for key, values in offload.memory(trace).items()} == dict.fromkeys(
        kernel_counts(copies), 0)


def test_paraver_has_the_figures_on_each_devices_rows(job):
    directory, copies = job
    harness.weft("paraver", directory)
    trace = prv.Trace(directory / "paraver" / "trace.prv")
    devices = {row: (row[0], re.search(r"Device \d+", name)[0])
               for row, name in trace.row_names.items() if "Stream" in name}
    assert grouped((((*devices[line.receiver], "in") if line.receiver in devices
                     else (*devices[line.sender], "out")), line.size)
                   for line in trace.tagged(prv.TRANSFER)) == copies
    assert collections.Counter(
        device for row, device in devices.items() for *_, mode in trace.intervals(row, MODE)
        if mode == "host") == kernel_counts(copies)
    assert collections.Counter(devices[line.receiver] for line in trace.tagged(prv.LAUNCH)
                               ) == kernel_counts(copies)


def test_the_report_has_the_figures(job):
    directory, copies = job
    report = harness.report(directory)
    assert {key: report["devices"][key]
            for key in ("kernels", "bytes_to_device", "bytes_from_device")} == {
        "kernels": sum(kernel_counts(copies).values()),
        "bytes_to_device": total(copies, "in"), "bytes_from_device": total(copies, "out")}
    assert {(row["rank"], row["device"]): row["count"] for row in report["kernels"]
            } == kernel_counts(copies)
    assert {(row["mode"], row["host_observed"]) for row in report["kernels"]} == {("host", True)}
    directions = {"to_device": "in", "from_device": "out"}
    assert {(row["rank"], row["device"], directions[row["direction"]]): row["bytes"]
            for row in report["transfers"]} == {key: sum(sizes) for key, sizes in copies.items()}
    assert not any(row["copied_again"] for row in report["transfers"])


def test_paraver_names_the_task_behind_each_operation(tmp_path):
    harness.trace(tmp_path / "t", harness.offload_program("device/nowait.c"))
    harness.weft("paraver", tmp_path / "t")
    trace = prv.Trace(tmp_path / "t" / "paraver" / "trace.prv")
    launches = trace.tagged(prv.LAUNCH)
    tasks = [trace.value_at(line.sender, prv.TASK, line.sent) for line in launches]
    assert len(set(tasks) - {0}) == len(launches) == 6
    assert [trace.value_at(line.receiver, TASK, line.received) for line in launches] == tasks


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    directory = tmp_path_factory.mktemp("example") / "trace"
    result = harness.trace(directory, harness.offload_program("../examples/offload.c", mpi=True),
                           ranks=RANKS)
    return directory, result.stdout


def test_the_example_conserves_heat_and_shows_its_flaw(example):
    directory, output = example
    halves, steps, cells = 2 * RANKS, 20, 100_000
    assert output == f"total heat {halves * steps}\n"
    report = harness.report(directory)
    assert report["devices"]["kernels"] == 2 * halves * steps
    worst = max(report["transfers"], key=lambda row: row["repeated_bytes"])
    assert (worst["copied_again"], worst["repeated_bytes"]) == (True, (steps - 1) * 8 * (cells + 2))
    source = (harness.ROOT / "examples" / "offload.c").read_text().splitlines()
    assert "map(to: source)" in source[worst["line"] - 1]

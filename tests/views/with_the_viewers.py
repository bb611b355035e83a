"""Checks the files with the viewers' own code. Debian packages neither, so CTest leaves this out.

PARAMEDIR=path/paramedir PERFETTO_PROTO=path/perfetto_trace.proto python3 -m pytest THIS_FILE
"""
import collections
import os
import re
import subprocess
from pathlib import Path

import pytest

import generated
import harness
import tour


@pytest.fixture(scope="module", params=["tour", "stencil", "generated"])
def job(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp(request.param) / "trace"
    if request.param == "tour":
        tour.trace(directory)
    elif request.param == "stencil":
        harness.trace(directory, harness.program("../examples/stencil.c", "-lm", mpi=True), 20,
                      ranks=3)
    else:
        generated.generate(directory, ranks=6, threads=3, steps=100, ranks_per_host=2)
    harness.weft("paraver", directory, "--views", "thread,cpu,breakdown")
    harness.weft("paraver", directory, "--gzip", "-o", directory / "gzip")
    return directory


def paramedir(trace, configuration):
    """The lines of its output. It exits with 0 even if it fails."""
    output = configuration.with_suffix(".csv")
    output.unlink(missing_ok=True)
    result = harness.run([os.environ["PARAMEDIR"], trace, configuration, output],
                         env={"HOME": str(trace.parent)})
    assert result.stderr == ""
    return output.read_text().split("\n")


def table(job, name, trace="paraver/trace.prv", skip=None):
    """Each column's sum, over the rows whose name lacks `skip`."""
    head, *rows = paramedir(job / trace, job / "paraver" / f"{name}.cfg")
    sums = collections.Counter()
    for row in rows[:rows.index("")]:
        label, *cells = row.rstrip("\t").split("\t")
        if not skip or skip not in label:
            sums.update(dict(zip(head.strip("\t").split("\t"), (round(float(x)) for x in cells))))
    return +sums


def test_paraver_loads_every_configuration(job):
    for configuration in (job / "paraver").glob("*.cfg"):
        view = re.match("cpu|breakdown|", configuration.name)[0] or "trace"
        assert len(paramedir(job / "paraver" / f"{view}.prv", configuration)) > 2


@pytest.mark.parametrize("trace", ["paraver/trace.prv", "gzip/trace.prv.gz"])
def test_paravers_tables_equal_the_report(job, trace):
    report = harness.report(job)
    times = report["states_ns"]
    states = table(job, "profile-states", trace, skip="Device")
    assert [states[name] for name in ("Running", "Idle", "Scheduling and Fork/Join",
                                      "Synchronization")] == [
        times["compute"], times["idle"], times["runtime"],
        times["barrier"] + times["task_wait"] + times["lock_wait"]]
    assert states.total() - states["Not created"] == sum(times.values())

    calls = table(job, "profile-mpi", trace)
    del calls["Outside MPI"]
    expected = collections.Counter()
    for region in report["regions"]:
        expected[region["name"]] += region["exclusive_ns"] if region["kind"] == "mpi" else 0
    assert calls == +expected and calls.total() == times["mpi"]

    subsystems = table(job, "profile-subsystem", trace)
    del subsystems["Outside OpenMP"]
    assert subsystems == report["subsystems_ns"]
    regions = table(job, "profile-region", trace)
    for region in report["regions"]:
        assert region["kind"] != "openmp" or regions[region["name"]] == region["exclusive_ns"]
    assert table(job, "profile-messages", trace).total() == report["messages"]["bytes"]
    if report["devices"]["kernels"]:
        assert table(job, "profile-device", trace)["kernel"] == sum(
            kernel["time_ns"] for kernel in report["kernels"])


def test_the_cpu_and_breakdown_views_agree(job):
    cpus = table(job, "cpu-profile", "paraver/cpu.prv")
    breakdown = table(job, "breakdown-profile", "paraver/breakdown.prv")
    shared = "Several busy threads share the CPU"
    assert (cpus.total(), cpus["Idle"], cpus[shared]) == (
        breakdown.total(), breakdown["Idle"], breakdown[shared])


def test_perfettos_schema_knows_every_field(job):
    harness.weft("perfetto", job)
    schema = Path(os.environ["PERFETTO_PROTO"])
    text = subprocess.run(
        ["protoc", f"-I{schema.parent}", "--decode=perfetto.protos.Trace", schema.name],
        input=(job / "trace.pftrace").read_bytes(), capture_output=True, check=True).stdout.decode()
    assert not re.search(r"^ *\d+[: ]", text, re.MULTILINE), "a field has only a number"
    assert text.count("TYPE_SLICE_BEGIN") == text.count("TYPE_SLICE_END") > 0
    assert text.count(" flow_ids:") == text.count("terminating_flow_ids:") > 0

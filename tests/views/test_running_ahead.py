"""Letting processes run ahead of each other changes no result. A window forbids it."""
import pytest

import generated
import harness

WINDOW = ["--to", "1000s"]


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wide")
    generated.generate(directory, ranks=130, threads=8, steps=6, ranks_per_host=16)
    return directory


def test_the_report(wide):
    ahead, in_step = harness.report(wide), harness.report(wide, *WINDOW)
    assert ahead["messages"]["matched"] == 130 * 6 and ahead["critical_path"]["length_ns"] > 0
    del ahead["tracing"]["share"]
    assert ahead == in_step


def test_the_thread_view(wide, tmp_path):
    records = []
    for name, options in ("ahead", []), ("in step", WINDOW):
        harness.weft("paraver", wide, "-o", tmp_path / name, *options)
        lines = (tmp_path / name / "trace.prv").read_text().splitlines()
        records.append([line.split(":") for line in lines if line[0] in "123"])
    times = [int(fields[5]) for fields in records[0]]
    assert times == sorted(times) and len(times) > 130 * 8 * 6
    assert sorted(records[0]) == sorted(records[1])


@pytest.mark.parametrize("table", ["states", "messages", "tasks", "dependences", "teams", "graph"])
def test_an_export(wide, table):
    ahead, in_step = (harness.weft("export", wide, table, *options).stdout.splitlines()
                      for options in ([], WINDOW))
    assert len(ahead) > 130 * 6 and sorted(ahead) == sorted(in_step)

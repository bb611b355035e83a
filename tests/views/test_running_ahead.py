"""Letting processes run ahead of each other changes no result. WEFT_IN_STEP forbids it."""
import pytest

import generated
import harness

WAYS = {"ahead": {}, "in step": {"WEFT_IN_STEP": "1"}}
# Both edges lie inside a parallel region.
WINDOWS = [[], ["--from", "230us"], ["--to", "450us"], ["--from", "230us", "--to", "450us"]]
each_window = pytest.mark.parametrize("window", WINDOWS, ids=" ".join)


@pytest.fixture(scope="module")
def wide(tmp_path_factory):
    directory = tmp_path_factory.mktemp("wide")
    generated.generate(directory, ranks=130, threads=8, steps=6, ranks_per_host=16)
    return directory


def outputs(*arguments):
    return [harness.weft(*arguments, env=env).stdout for env in WAYS.values()]


@each_window
@pytest.mark.parametrize("region", [None, "!$omp parallel @made_up.c:14",
                                    "!$omp task @made_up.c:17", "MPI_Waitall"])
def test_the_report(wide, window, region):
    ahead, in_step = outputs("report", wide, "--json", *window,
                             *(["--region", region] if region else []))
    assert '"critical_path"' in ahead and ahead == in_step


@each_window
def test_the_paraver_views(wide, tmp_path, window):
    for name, env in WAYS.items():
        for views in "thread", "thread,cpu,breakdown":
            harness.weft("paraver", wide, "-o", tmp_path / name / views, "--views", views, *window,
                         env=env)
    files = [path.relative_to(tmp_path / "ahead") for path in tmp_path.glob("ahead/*/*.prv")]
    assert len(files) == 4
    for file in files:
        ahead, in_step = ([line.split(":") for line in
                           (tmp_path / name / file).read_text().splitlines() if line[0] in "123"]
                          for name in WAYS)
        times = [int(fields[5]) for fields in ahead]
        assert times == sorted(times) and len(times) > 130 * 8
        assert sorted(ahead) == sorted(in_step)


@each_window
@pytest.mark.parametrize("table", ["states", "messages", "tasks", "dependences", "teams", "graph"])
def test_an_export(wide, table, window):
    ahead, in_step = (text.splitlines() for text in outputs("export", wide, table, *window))
    assert len(ahead) > 130 and sorted(ahead) == sorted(in_step)


@each_window
def test_an_excerpt(wide, tmp_path, window):
    printed = []
    for name, env in WAYS.items():
        harness.weft("merge", wide, "--ranks", "14-17", "-o", tmp_path / name, *window, env=env)
        printed.append(harness.run(["otf2-print", tmp_path / name / "traces.otf2"]).stdout)
    assert "MPI_SEND" in printed[0] and printed[0] == printed[1]


def test_the_status(wide):
    ahead, in_step = outputs("status", wide)
    assert "0-129" in ahead and ahead == in_step

"""weft.h, pauses and event groups that are left out."""
import collections

import otf2
import pytest

import archive
import harness

ODD_NAME = 'solve "all"\n<b>é'


def labels(run):
    return collections.Counter(task.label for task in run.archive.tasks.values())


def switches(run):
    return [event.measurement_mode == otf2.MeasurementMode.ON
            for event in run.archive.of_kind("MeasurementOnOff")]


def test_regions_and_values(record):
    run = record("marks.c", "marks")
    assert [span.region.name for span in run.archive.spans] == [
        "phase 0", "phase 1", "phase 2", ODD_NAME, "never ended"]
    outer = run.archive.spans[3].region
    assert outer.source_file.endswith("marks.c") and outer.begin_line_number == run.fact("outer")
    assert [(told.metric.members[0].name, told.values[0], told.stack[-1].name)
            for told in run.archive.of_kind("Metric")] == [
        ("residual", 0.5 / 2 ** i, f"phase {i}") for i in range(3)]
    assert run.report()["complete"]


def test_more_names_than_the_recorder_remembers(record):
    run = record("marks.c", "many_names")
    assert [event.string for event in run.archive.parameters("task_label")] == [
        str(i) for i in range(20000)] * 2


@pytest.mark.parametrize("language", ["c -std=c99", "c++ -std=c++11"])
def test_the_header_needs_no_library_and_does_nothing_untraced(tmp_path, language):
    (tmp_path / "app.c").write_text('#include <weft.h>\nint main(void) { weft_pause();'
                                    'weft_region_begin("a"); weft_value("b", 1); return 7; }\n')
    flags = harness.run(["pkg-config", "--cflags", "--libs", "weft"],
                        env={"PKG_CONFIG_PATH": harness.BUILD / "lib/pkgconfig"}).stdout
    harness.run(["gcc", "-Wall", "-Wextra", "-pedantic", "-Werror", "-x", *language.split(),
                 "app.c", *flags.split()], cwd=tmp_path)
    result = harness.run(["./a.out"], status=7, cwd=tmp_path)
    assert result.stdout + result.stderr == ""
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.out", "app.c"]


def test_a_pause_leaves_out_what_begins_in_it(record, compiler):
    run = record("marks.c", "paused_between", compiler=compiler)
    assert switches(run) == [False, True]
    assert labels(run) == {name: len(run.facts[name]) for name in ("first", "third")}
    off, on = run.archive.of_kind("MeasurementOnOff")
    assert not [span for span in run.archive.spans if off.time < span.enter.time < on.time]
    assert run.report()["teams"]["parallel_regions"] == 2


def test_starting_paused(record, compiler):
    run = record("marks.c", "paused_between", compiler=compiler, options=["--paused"])
    assert switches(run) == [False, True]
    assert labels(run) == {"third": len(run.facts["third"])}


def test_omp_control_tool(record):
    run = record("marks.c", "controlled")
    assert run.facts["answer"] == [0, 0, 0]
    assert switches(run) == [False, True, False]
    assert set(labels(run)) == {"first", "third"}


def test_what_is_still_open_appears_when_the_pause_ends(record, compiler):
    run = record("marks.c", "resumed_inside", compiler=compiler)
    tasks = run.archive.labelled()
    assert set(tasks) == {"resumer", "waiting"}
    assert all(task.flags & archive.ADOPTED for task in tasks.values())
    assert tasks["waiting"].line == run.fact("waiting")
    told = run.archive.of_kind("Metric")
    assert [len(event.team.group.members) for event in told] == [2, 2]


def test_pauses_at_any_place_leave_a_consistent_trace(record, compiler):
    run = record("marks.c", "flicker", compiler=compiler)
    assert len(switches(run)) > 100 and run.report()["complete"]
    assert labels(run)["last"] == len(run.facts["last"])
    (last,) = run.archive.named("last")
    assert last.enter.stack == (last.region,) and last.enter.task is None


@pytest.mark.parametrize("group, gone", [
    ("tasks", {"!$omp task", "!$omp create task"}),
    ("locks", {"!$omp critical", "!$omp critical sblock"}),
    ("Worksharing, user", {"!$omp for", "first", "third"}),
])
def test_leaving_out_a_group_leaves_the_rest(record, compiler, group, gone):
    def regions(*options):
        run = record("marks.c", "paused_between", compiler=compiler, options=options)
        return collections.Counter(archive.construct(span.region) for span in run.archive.spans)
    everything = regions()
    assert gone <= set(everything)
    assert regions("--exclude", group) == {name: count for name, count in everything.items()
                                           if name not in gone}

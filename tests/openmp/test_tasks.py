"""Explicit tasks: identity, flags, waits, cancellation, untied and detached tasks."""
import collections

import pytest

import archive
import harness


def test_a_task_has_its_line_parent_team_and_flags(record, compiler):
    run = record("tasks.c", "flags", compiler=compiler)
    tasks = run.archive.labelled()
    assert {name: task.flags for name, task in tasks.items()} == {
        "plain": 0, "child": 0, "undeferred": archive.UNDEFERRED, "untied": archive.UNTIED,
        "final": archive.FINAL,
        # Clang ignores the clause.
        "mergeable": archive.MERGEABLE if compiler == "gcc" else 0}
    assert len(run.archive.tasks) == len(tasks)
    for name, task in tasks.items():
        assert task.line == run.fact(name)
        assert task.parent == (tasks["plain"].id if name == "child" else None)
        assert len(task.creation.thread_team.group.members) == 2
        assert task.creation.time <= task.moments["started"].time <= task.moments["completed"].time
    (wait,) = run.at("!$omp taskwait", "taskwait")
    assert tasks["plain"].moments["completed"].time < wait.leave.time < run.fact("waited") + 1000


def test_tasks_outside_any_region(record, compiler):
    run = record("tasks.c", "outside", compiler=compiler)
    counts = run.report()["tasks"]
    assert counts["created"] == counts["completed"] == len(run.facts["task"])
    assert not run.archive.of_kind("ThreadFork")


def test_a_task_that_runs_long_after_its_creation(tmp_path):
    harness.trace(tmp_path, harness.program("openmp/programs/tasks.c", "-fopenmp-version=51"),
                  "long_queued")
    rows = sorted(harness.table(tmp_path, "tasks"), key=lambda row: row["task"])
    assert [row["label"] for row in rows[:3]] == ["first", "second", "third"]
    assert len(rows) == 3 + 65535
    assert min(row["start_ns"] for row in rows[:3]) >= rows[-1]["end_ns"]


def test_a_taskloop_has_the_tasks_it_asked_for_and_none_of_the_runtimes(record, compiler):
    run = record("tasks.c", "taskloop", compiler=compiler)
    parent = run.archive.labelled()["parent"]
    children = [task for task in run.archive.tasks.values() if task is not parent]
    assert len(children) == len(run.facts["iteration"])
    assert {(task.line, task.parent) for task in children} == {(run.fact("taskloop"), parent.id)}
    assert run.at("!$omp taskloop", "taskloop")


def test_taskgroup_and_taskwait_depend(record, compiler):
    run = record("tasks.c", "waits", compiler=compiler)
    tasks = run.archive.labelled()
    (group,) = run.at("!$omp taskgroup", "taskgroup")
    (wait,) = run.archive.named("!$omp taskgroup wait")
    assert (group.enter.time < wait.enter.time
            and tasks["grandchild"].moments["completed"].time < wait.leave.time <= group.leave.time)

    first, second = run.archive.parameters("after")
    assert first.stack[-1] is run.at("!$omp taskwait", "taskwait")[0].region
    assert run.archive.members(first) == {tasks["first"].id}
    assert run.archive.members(second) == {tasks["second"].id}
    assert not tasks["independent"].predecessors
    counts = run.report()["tasks"]
    assert (counts["created"], counts["dependences"]) == (5, 0)


def test_an_empty_list_and_a_doacross_loop_give_no_dependence(record, compiler):
    run = record("tasks.c", "no_dependences", compiler=compiler)
    assert len(run.archive.tasks) == len(run.facts["task"]) and run.fact("last cell") == 3
    assert not run.archive.parameters("after")


def test_cancelled_tasks_end_without_running(record, compiler):
    run = record("tasks.c", "cancellation", compiler=compiler)
    assert "ran" not in run.facts
    doomed = [task for task in run.archive.tasks.values() if task.label is None]
    assert len(doomed) == len(run.facts["doomed"])
    assert all(set(task.moments) == {"cancelled", "completed"} for task in doomed)
    assert "cancelled" in run.archive.labelled()["canceller"].moments
    counts = run.report()["tasks"]
    assert (counts["completed"], counts["cancelled"]) == (1, 1 + len(doomed))


@pytest.mark.parametrize("scene", ["untied_alone", "untied_in_team"])
def test_every_part_of_an_untied_task_is_credited_to_it(record, compiler, scene):
    run = record("tasks.c", scene, compiler=compiler)
    credited = collections.defaultdict(list)
    for told in run.archive.of_kind("Metric"):
        is_child = told.metric.members[0].name == "child of"
        credited[told.values[0]].append(run.archive.tasks[told.task].parent if is_child
                                        else told.task)
    untied = [task.id for task in run.archive.tasks.values() if task.flags & archive.UNTIED]
    assert len(untied) == 400
    assert [credited[number] for number in range(400)] == [[task] * 4 for task in untied]
    assert sorted(span.enter.task for span in run.archive.named("whole task")) == untied


def test_early_and_late_fulfil(record, compiler):
    run = record("tasks.c", "detach", compiler=compiler)
    tasks = run.archive.labelled()
    assert list(tasks["ordinary"].moments) == ["started", "completed"]
    assert list(tasks["early"].moments) == ["started", "fulfilled", "completed"]
    late = tasks["late"].moments
    assert list(late) == ["started", "detached", "fulfilled", "completed"]
    assert late["detached"].time < run.fact("fulfil") < late["completed"].time + 1000
    assert run.archive.location_properties("weft::kind")[0, late["fulfilled"].thread] == "pthread"
    assert tasks["successor"].predecessors == {tasks["late"].id}
    assert tasks["successor"].moments["started"].time > late["completed"].time
    counts = run.report()["tasks"]
    assert (counts["created"], counts["completed"]) == (4, 4)
    assert (counts["detached"], counts["cancelled"]) == (1, 0)


@pytest.mark.parametrize("scene, last_work", [("detached_outlives_main", "fulfil"),
                                              ("target_outlives_main", "target ends")])
def test_work_that_outlives_main_is_waited_for(record, scene, last_work):
    run = record("tasks.c", scene)
    (wait,) = run.archive.named("OpenMP shutdown wait")
    (task,) = run.archive.tasks.values()
    assert wait.enter.thread == 0
    assert run.fact("main ends") < wait.enter.time < run.fact(last_work)
    assert run.fact(last_work) - 1000 < task.moments["completed"].time < wait.leave.time
    assert bool(task.flags & archive.TARGET) == scene.startswith("target")
    report = run.report()
    assert report["complete"] and report["teams"]["parallel_regions"] == 0

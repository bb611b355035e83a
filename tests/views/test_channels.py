"""The three channels of a thread, as Paraver shows them, against a program's own clock."""
import re

import pytest

import archive
import harness
import prv

SUBSYSTEM, LABEL, TASK = 50, 51, 52
MAIN, WORKER = (0, 0), (0, 1)


def documented_states():
    """Each state of the manual's table, and how it is observed."""
    text = (harness.ROOT / "docs/openmp.md").read_text()
    return dict(re.findall(r"^\| ([A-Z][a-z ]+: [^|]+) \| (.+) \|$", text, re.MULTILINE))


class Run:
    def __init__(self, directory, detail):
        binary = harness.program("views/programs/states.c", "-fno-optimize-sibling-calls")
        result = harness.trace(directory, binary, options=["--detail", detail], env=harness.AWAKE)
        self.facts = harness.facts(result.stdout)
        self.archive = archive.rank(directory)
        harness.weft("paraver", directory)
        self.view = prv.Trace(directory / "paraver/trace.prv")

    def shown(self, channel, moment, row=MAIN):
        time = self.facts[moment][0] - self.archive.events[0].time
        value = self.view.value_at(row, channel, time)
        return self.view.value_names.get(channel, {}).get(value, value)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    return {detail: Run(tmp_path_factory.mktemp(detail), detail)
            for detail in ("normal", "runtime")}


@pytest.mark.parametrize("detail", ["normal", "runtime"])
def test_the_subsystem_is_the_one_the_program_was_in(runs, detail):
    run = runs[detail]
    moments = [name for name in run.facts if ": " in name]
    assert len(moments) == 16
    assert [run.shown(SUBSYSTEM, moment) for moment in moments] == moments
    assert run.shown(SUBSYSTEM, "Runtime: attached", WORKER) == "Runtime: worker loop"


@pytest.mark.parametrize("detail", ["normal", "runtime"])
def test_exactly_the_states_that_the_manual_calls_visible_take_time(runs, detail):
    states = documented_states()
    del states["Runtime: waiting for tasks at shutdown"]  # test_tasks.py has that one
    assert len(states) == 31
    visible = {state for state, how in states.items() if not how.startswith("Not visible")
               and (detail == "runtime" or not how.startswith("`--detail"))}
    assert {state for state, time in runs[detail].view.time_in(SUBSYSTEM).items()
            if time} == visible


def test_label_and_task_id(runs):
    run = runs["normal"]
    assert run.shown(LABEL, "Task: running if0") == "inline"
    assert f"states.c:{run.facts['task'][0]}" in run.shown(LABEL, "Task: running")
    assert f"states.c:{run.facts['loop'][0]}" in run.shown(LABEL, "Work distribution: static chunk")
    (task,) = [task for task in run.archive.tasks.values() if task.line == run.facts["task"][0]]
    assert run.shown(TASK, "Task: running") == task.id[1]
    assert (run.shown(TASK, "Barrier: join"), run.shown(LABEL, "Barrier: join")) == (0, "None")

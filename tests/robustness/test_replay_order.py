"""Letting threads run ahead in the sealer changes no event. A journal of format 2 forbids it."""
import re
import shutil

import pytest

import generated
import harness
import jobs

FEATURES = ["loops", "tasks", "tasks untied", "tasks detach", "loops locks", "loops pauses",
            "loops destructors", "loops nesting destructors",
            "loops tasks untied detach locks pauses destructors"]


def events(directory):
    """Without the numbers of definitions, which follow the order of their first use."""
    harness.weft("check", directory)
    printed = harness.run(["otf2-print", directory / "rank-0" / "traces.otf2"]).stdout
    return re.sub(r" <\d+>", "", printed).splitlines()


@pytest.mark.parametrize("threads, regions, steps", [(2, 4, 600), (5, 20, 30), (70, 5, 4)])
@pytest.mark.parametrize("features", FEATURES)
def test_the_events_are_those_of_strict_time_order(tmp_path, features, threads, regions, steps):
    ahead, in_step = tmp_path / "ahead", tmp_path / "in step"
    made = generated.journal(ahead, *features.split(), threads=threads, regions=regions,
                             steps=steps)
    shutil.copytree(ahead, in_step)
    jobs.patch(*jobs.journals(in_step), 8, "<I", 2)

    lines = events(ahead)
    for name, text in (("tasks", "THREAD_TASK_COMPLETE"), ("chunks", '"weft::chunk"'),
                       ("acquisitions", "THREAD_RELEASE_LOCK")):
        assert [sum(text in line for line in lines)] == made[name]
    assert lines == events(in_step)

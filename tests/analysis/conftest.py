import dataclasses
from pathlib import Path

import pytest

import harness

NAMES = ['=HYPERLINK("x")', "+1", "@SUM(A1)", "-2+3", 'a,"b";\nc\\', "größe ✓", "\x1b[31mred",
         "</script><img src=x onerror=\"document.title='hacked'\">&amp;"]


@dataclasses.dataclass
class Run:
    directory: Path
    facts: dict
    names: list


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    directory = tmp_path_factory.mktemp("linked") / "my <b>trace"
    binary = harness.offload_program("analysis/programs/linked.c", mpi=True)
    return Run(directory, harness.facts(harness.trace(directory, binary, *NAMES, ranks=2).stdout),
               NAMES)

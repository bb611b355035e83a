import dataclasses
import functools
from pathlib import Path

import pytest

import archive
import harness


@dataclasses.dataclass
class Run:
    directory: Path
    result: object

    @functools.cached_property
    def facts(self):
        return harness.facts(self.result.stdout)

    @functools.cached_property
    def archive(self):
        return archive.merged(self.directory)

    def fact(self, name):
        (value,) = set(self.facts[name])
        return value


@pytest.fixture
def record(tmp_path):
    """Builds a program of programs/, traces one of its scenes and checks the trace."""
    def run(source, *arguments, ranks=2, openmp=False, **options):
        binary = harness.program(Path("mpi/programs") / source, "-fno-optimize-sibling-calls",
                                 mpi=True, openmp=openmp)
        directory = tmp_path / f"trace-{len(list(tmp_path.iterdir()))}"
        return Run(directory, harness.trace(directory, binary, *arguments, ranks=ranks, **options))
    return run

import dataclasses
from pathlib import Path

import pytest

import archive
import harness


@dataclasses.dataclass
class Run:
    directory: Path
    facts: dict
    archive: archive.Archive

    def fact(self, name):
        (value,) = set(self.facts[name])
        return value

    def at(self, construct, name):
        """The spans of the construct on the line that the program has named."""
        return [span for span in self.archive.named(construct)
                if span.region.begin_line_number == self.fact(name)]

    def report(self):
        return harness.report(self.directory)


@pytest.fixture(params=["clang"])
def compiler(request):
    return request.param


@pytest.fixture
def record(tmp_path):
    """Builds a program of programs/, traces one of its scenes, checks the trace and reads it."""
    def run(source, *arguments, compiler="clang", flags=(), env=None, **options):
        version = ["-fopenmp-version=51"] if compiler == "clang" else []
        binary = harness.program(Path("openmp/programs") / source, *version, *flags,
                                 "-fno-optimize-sibling-calls", compiler=compiler)
        directory = tmp_path / f"trace-{len(list(tmp_path.iterdir()))}"
        env = {"OMP_CANCELLATION": "true", "OMP_MAX_ACTIVE_LEVELS": "3",
               "KMP_TEAMS_THREAD_LIMIT": "16", **(env or {})}
        result = harness.trace(directory, binary, *arguments, env=env, **options)
        return Run(directory, harness.facts(result.stdout), archive.rank(directory))
    return run

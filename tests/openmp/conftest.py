import dataclasses
from pathlib import Path

import pytest

import archive
import harness

# GCC outlines the bodies of these. Its other constructs get the line of a statement close by.
OUTLINED = ("!$omp parallel", "!$omp teams", "!$omp task", "!$omp taskloop")


@dataclasses.dataclass
class Run:
    directory: Path
    facts: dict
    archive: archive.Archive
    compiler: str

    def fact(self, name):
        (value,) = set(self.facts[name])
        return value

    def at(self, construct, name):
        """The spans of the construct on the line that the program has named."""
        slack = 2 if self.compiler == "gcc" and construct not in OUTLINED else 0
        spans = self.archive.named(construct)
        distances = [abs(span.region.begin_line_number - self.fact(name)) for span in spans]
        return [span for span, distance in zip(spans, distances)
                if distance == min(*distances, slack)]

    def report(self):
        return harness.report(self.directory)


@pytest.fixture(params=["clang", "gcc"])
def compiler(request):
    return request.param


@pytest.fixture
def record(tmp_path):
    """Builds a program of programs/, traces one of its scenes, checks the trace and reads it."""
    def run(source, *arguments, compiler="clang", flags=(), env=None, **options):
        dialect = ["-fopenmp-version=51"] if compiler == "clang" else ["-fno-inline"]
        binary = harness.program(Path("openmp/programs") / source, *dialect, *flags,
                                 "-fno-optimize-sibling-calls", compiler=compiler)
        directory = tmp_path / f"trace-{len(list(tmp_path.iterdir()))}"
        env = {"OMP_CANCELLATION": "true", "OMP_MAX_ACTIVE_LEVELS": "3",
               "KMP_TEAMS_THREAD_LIMIT": "16", **harness.AWAKE, **(env or {})}
        result = harness.trace(directory, binary, *arguments, env=env, **options)
        return Run(directory, harness.facts(result.stdout), archive.rank(directory), compiler)
    return run

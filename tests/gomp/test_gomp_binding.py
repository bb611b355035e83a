"""Each caller reaches the runtime that it would have reached without weft."""
import re
from pathlib import Path

import pytest

import archive
import harness
from harness import library

PROGRAMS = harness.ROOT / "tests" / "gomp" / "programs"


def symbols(path):
    """Pairs of name and version."""
    printed = harness.run(["nm", "-D", "--defined-only", path]).stdout
    return set(re.findall(r" T (\w+)@+(\S+)", printed))


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The host, and the plug-in linked in several ways."""
    folder = tmp_path_factory.mktemp("plugins")
    gomp, llvm = library("gcc", "libgomp.so.1"), library("clang-19", "libomp.so.5")
    # As in a Python wheel: the same runtime under another name.
    renamed = folder / "libgomq.so.1"
    renamed.write_bytes(gomp.read_bytes().replace(b"libgomp.so.1\0", b"libgomq.so.1\0"))

    def gcc(*arguments):
        harness.run(["gcc", "-g", "-O2", "-fno-inline", "-fPIC", f"-I{harness.ROOT}/tests",
                     *arguments], cwd=folder)

    gcc(PROGRAMS / "host.c", "-o", "host")
    gcc("-shared", PROGRAMS / "other_tool.c", "-o", "other-tool")
    gcc("-fopenmp", "-c", PROGRAMS / "plugin.c", "-o", "plugin.o")
    gcc("-fopenmp", "-DWORK_WHEN_LOADED", "-c", PROGRAMS / "plugin.c", "-o", "eager.o")
    for name, inputs in {"gomp": ["plugin.o", gomp], "renamed": ["plugin.o", renamed],
                         "llvm": ["plugin.o", llvm], "eager": ["eager.o", gomp],
                         "unlinked": ["plugin.o"], "root": [renamed, folder / "gomp"]}.items():
        gcc("-shared", "-Wl,--no-as-needed", *inputs, f"-Wl,-rpath,{folder}:{llvm.parent}",
            "-o", name)
    for name, runtime in {"gomp": gomp, "renamed": renamed, "llvm": llvm}.items():
        (folder / f"runtime-{name}").symlink_to(runtime)
    return folder


def trace_steps(built, directory, steps, **options):
    command = [built / "host", *(built / step if (built / step).exists() else step
                                 for step in steps.split())]
    facts = harness.facts(harness.trace(directory, *command, timeout=60, **options).stdout)
    trace = archive.rank(directory)
    assert set(facts["threads"]) == {2} and set(facts["level"]) == {1}
    assert len(trace.of_kind("ThreadFork")) == len(facts["parallel"])
    assert len(trace.tasks) == len(facts["level"])
    assert len(trace.named("!$omp critical sblock")) == len(
        facts["threads"] + facts.get("critical", []))
    return facts, trace


@pytest.mark.parametrize("steps", [
    "gomp renamed again",
    "gomp llvm renamed again",
    "gomp global renamed again",  # a global runtime does not rebind earlier plug-ins
    "global runtime-renamed gomp",  # but it wins over the own one of later plug-ins
    "global runtime-llvm gomp",
    "global runtime-gomp unlinked",
    "root",  # it brings the plug-in, and another runtime before the plug-in's own
    "runtime-gomp runtime-renamed gomp close renamed close gomp",
    "eager",
    "gomp renamed across",
])
def test_plugins_keep_their_runtimes(built, tmp_path, steps):
    facts, _ = trace_steps(built, tmp_path, steps)
    assert facts["sees a runtime"] == [0]


def test_optimised_code_has_the_lines_of_its_directives(built, tmp_path):
    facts, trace = trace_steps(built, tmp_path, "gomp")
    for name in "parallel", "task":
        assert {span.region.begin_line_number for span in trace.named(f"!$omp {name}")} == set(
            facts[name])
    # The body reaches the barrier by a jump.
    assert {(span.region.description, span.region.begin_line_number)
            for span in trace.named("!$omp barrier")} == {("work", facts["barrier"][0])}


@pytest.mark.parametrize("steps, preloaded", [("llvm", ""), ("gomp", "runtime-llvm")])
def test_llvms_runtime_is_recorded_once_with_the_programs_lines(built, tmp_path, steps, preloaded):
    facts, trace = trace_steps(built, tmp_path, steps,
                               env={"LD_PRELOAD": str(built / preloaded)} if preloaded else {})
    assert trace.named("OpenMP initialization"), "only OMPT shows this"
    for name in "parallel", "task":
        assert {(Path(span.region.source_file).name, span.region.description)
                for span in trace.named(f"!$omp {name}")} == {("plugin.c", "work")}


def test_another_preloaded_wrapper_still_gets_its_calls(built, tmp_path):
    facts, trace = trace_steps(built, tmp_path, "gomp",
                               env={"LD_PRELOAD": f"{built}/other-tool:{built}/runtime-gomp"})
    assert len(facts["wrapped"]) == len(trace.named("!$omp barrier")) == len(facts["barrier"])


def test_versions_are_libgomps_and_what_passes_through_is_known():
    ours = symbols(harness.BUILD / "lib" / "libweft.so")
    theirs = symbols(library("gcc", "libgomp.so.1"))
    versions = {version for _, version in theirs}
    assert {symbol for symbol in ours if symbol[1] in versions} <= theirs
    assert ("omp_set_nest_lock", "OMP_1.0") in theirs - ours, "its locks have another layout"

    passing = {name for name, version in theirs - ours
               if re.match(r"GOMP_(?!PLUGIN)", name) and version <= "GOMP_5.1"}
    assert passing == {f"GOMP_{name}" for name in """
        alloc free error warning sections_next scope_start
        doacross_post doacross_wait doacross_ull_post doacross_ull_wait
        offload_register offload_register_ver offload_unregister offload_unregister_ver
        target target_data target_update teams
        task_reduction_remap taskgroup_reduction_register taskgroup_reduction_unregister
        """.split()}

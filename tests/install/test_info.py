"""`weft info` foretells what a trace will hold."""
import os
import re

import pytest

import archive
import harness


def info(*arguments, **options):
    printed = harness.weft("info", *arguments, **options).stdout
    return {line[:14].strip(): line[14:] for line in printed.splitlines()}


def verdicts(binary, **options):
    return {topic: text.partition(":")[0] for topic, text in info(binary, **options).items()
            if topic != "Program"}


def hybrid(*flags, compiler="gcc"):
    return harness.program("install/hybrid.c", *flags, compiler=compiler, mpi=True)


def test_the_build_names_its_version_and_its_mpi():
    rows = info()
    assert harness.weft("--version").stdout == f"weft {rows['weft']}\n"
    launcher = harness.run(["mpirun", "--version"]).stdout
    assert re.search(r"built with (.*)\)", rows["MPI"])[1] in launcher


@pytest.mark.parametrize("compiler, flags, env, openmp, lines", [
    ("gcc", [], {}, True, True),
    ("clang", ["-s"], {}, True, False),
    ("clang", [], {"OMP_TOOL": "disabled"}, False, True),
    ("gcc", ["-l:libgomp.a"], {}, False, True),
])
def test_what_it_foretells_is_what_the_trace_holds(tmp_path, compiler, flags, env, openmp, lines):
    binary = hybrid(*flags, compiler=compiler)
    word = {True: "recorded", False: "not recorded"}
    assert verdicts(binary, env=env) == {"MPI": "recorded", "OpenMP": word[openmp],
                                         "Devices": "none", "Marks": "none",
                                         "Source lines": word[lines]}
    harness.trace(tmp_path, binary, ranks=1, env=env)
    trace = archive.rank(tmp_path)
    assert bool(trace.of_kind("ThreadFork")) == openmp
    assert bool(trace.named("MPI_Finalize")[0].region.begin_line_number) == lines


def test_a_program_that_links_weft_itself():
    library = harness.BUILD / "lib"
    linked = hybrid(f"-L{library}", f"-Wl,-rpath,{library},--no-as-needed", "-lweft")
    assert info(linked) == {**info(hybrid()), "Program": str(linked)}


def test_offload_and_marks():
    assert verdicts(hybrid("-DOFFLOADS"))["Devices"] == "host only"
    runtime = harness.run(["clang-19", "-print-resource-dir"]).stdout.strip() + "/../.."
    offloading = hybrid("-DOFFLOADS", "-fopenmp-targets=x86_64-pc-linux-gnu", f"-L{runtime}",
                        f"-Wl,-rpath,{runtime}", compiler="clang")
    assert verdicts(offloading)["Devices"] == "recorded"
    assert verdicts(harness.program("install/marks.c", openmp=False)) == {
        "MPI": "none", "OpenMP": "none", "Devices": "none", "Marks": "recorded",
        "Source lines": "recorded"}


def test_another_mpi_and_a_missing_library(tmp_path):
    (tmp_path / "mpi.c").write_text("void PMPI_Init(void) {}")
    harness.run(["gcc", "-shared", "mpi.c", "-o", "libother.so"], cwd=tmp_path)
    binary = harness.program("install/marks.c", "-Wl,--no-as-needed", f"-L{tmp_path}", "-lother",
                             openmp=False)
    assert info(binary)["Missing"].startswith("libother.so")
    assert info(binary, env={"LD_LIBRARY_PATH": str(tmp_path)})["MPI"].startswith(
        f"not recorded: {tmp_path}/libother.so is an unknown MPI")


def test_static_programs_scripts_and_programs_on_the_path(tmp_path):
    static = harness.program("install/marks.c", "-static", compiler="gcc", openmp=False)
    assert "linked statically" in info(static)["Recording"]
    script = tmp_path / "job\x1b[2J"
    script.write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    script.chmod(0o755)
    rows = info(script)
    assert "script" in rows["Recording"] and "\x1b" not in rows["Program"]
    assert not (tmp_path / "ran").exists()
    assert info("cat")["Program"].endswith("/cat")


def test_what_is_no_program_is_refused_by_name(tmp_path):
    whole = harness.WEFT.read_bytes()
    os.mkfifo(tmp_path / "pipe")
    for name, content in {"empty": b"", "text": b"words\n" * 99, "cut": whole[:5000]}.items():
        (tmp_path / name).write_bytes(content)
    for path in *tmp_path.iterdir(), tmp_path, tmp_path / "absent":
        result = harness.weft("info", path, status=1, timeout=20)
        assert str(path) in result.stderr and result.stdout == ""

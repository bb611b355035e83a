"""An installation, the Debian package, and the build without a recorder."""
import gzip
import os
import re
from pathlib import Path

import pytest

import archive
import harness

HERE = Path(__file__).parent


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("install")
    harness.run(["cmake", "--install", harness.BUILD, "--prefix", folder / "first", "--strip"])
    return (folder / "first").rename(folder / "moved")


def environment(prefix):
    return {"PATH": f"{prefix}/bin:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}


def run_main_job(prefix, folder):
    harness.run([HERE / "main-job", prefix / "share/doc/weft/examples"], env=environment(prefix),
                cwd=folder)
    report = harness.report(folder / "trace")
    assert (report["complete"], report["ranks"], report["threads"]) == (True, 2, 4)
    assert report["messages"]["matched"] > 0


def commands():
    listed = harness.weft("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    return [line.split()[0] for line in listed.splitlines()]


def options(command):
    return re.findall(r"^  (?:-., )?(--[\w-]+)", harness.weft(command, "--help").stdout, re.M)


def test_a_moved_installation_runs_the_main_job(prefix, tmp_path):
    run_main_job(prefix, tmp_path)


def test_an_installation_knows_nothing_of_where_it_came_from(prefix, tmp_path):
    files = [path for path in prefix.rglob("*") if path.is_file()]
    assert prefix / "lib/libweft.so" in files
    for path in files:
        for origin in harness.BUILD / "lib", harness.BUILD / "include", prefix.parent / "first":
            assert bytes(origin) not in path.read_bytes(), path
    maps = harness.run([prefix / "bin/weft", "run", "-o", tmp_path, "cat", "/proc/self/maps"],
                       status=None).stdout
    assert set(re.findall(r"\S*libweft\S*", maps)) == {str(prefix / "lib/libweft.so")}


@pytest.mark.parametrize("name", ["libweft.so", "libweft-detail.so"])
def test_a_library_needs_libc_alone_and_exports_only_what_others_call(prefix, name):
    library = prefix / "lib" / name
    needed = re.findall(r"NEEDED +(\S+)", harness.run(["objdump", "-p", library]).stdout)
    assert [each for each in harness.without_sanitizers(needed)
            if not each.startswith("ld-")] == ["libc.so.6"]
    printed = harness.run(["nm", "-D", "--defined-only", library]).stdout
    exported = set(re.findall(r" [^A] (\w+)", printed))
    interposed = re.compile(r"(?i:p?mpix?_)|GOMP_|ompt?_|__kmpc_|__tgt_|_ZN4llvm|__odr_asan")
    assert {symbol for symbol in exported if not interposed.match(symbol)} == {
        "weft_interface_1", "dlclose", "InitializeInjection"}


def assert_marks_are_recorded(prefix, binary, folder):
    assert harness.run([binary]).stderr == ""
    harness.run([prefix / "bin/weft", "run", "-o", folder, binary])
    trace = archive.rank(folder)
    assert len(trace.named("solve")) == 1
    return trace


def test_find_package_serves_c_and_fortran(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(user C Fortran)
        find_package(weft 0.1 REQUIRED)
        find_package(weft REQUIRED)
        add_executable(in_c {HERE}/marks.c)
        target_link_libraries(in_c weft::weft)
        add_executable(in_fortran {HERE}/marks.f90)
        target_link_libraries(in_fortran weft::fortran)""")
    harness.run(["cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], cwd=tmp_path)
    harness.run(["cmake", "--build", "build"], cwd=tmp_path)
    for name in "in_c", "in_fortran":
        assert_marks_are_recorded(prefix, tmp_path / "build" / name, tmp_path / name)


def pkg_config(prefix, *arguments):
    return harness.run(["pkg-config", *arguments, "weft"], env=environment(prefix)).stdout.split()


def test_pkg_config_serves_c(prefix, tmp_path):
    harness.run(["gcc", HERE / "marks.c", *pkg_config(prefix, "--cflags", "--libs")], cwd=tmp_path)
    assert_marks_are_recorded(prefix, tmp_path / "a.out", tmp_path / "trace")


def test_the_fortran_module_has_all_of_the_header(prefix, tmp_path):
    harness.run(["gfortran", "-std=f2008", "-Wall", "-Wextra", "-Werror", "-fopenmp",
                 *pkg_config(prefix, "--variable=fortran_source"), HERE / "marks.f90",
                 *pkg_config(prefix, "--libs")], cwd=tmp_path)
    trace = assert_marks_are_recorded(prefix, tmp_path / "a.out", tmp_path / "trace")
    (solve,) = trace.named("solve")
    assert (solve.region.source_file, solve.region.begin_line_number) == ("solver.f90", 12)
    assert sorted(span.enter.thread for span in trace.named("step")) == [0, 0, 1, 1]
    assert sorted((told.metric.members[0].name, told.values[0])
                  for told in trace.of_kind("Metric")) == [
        ("double", 0.1), *(("integer", i) for i in (1, 2, 3, 4)), ("long", 2**40), ("real", 0.5)]
    assert list(trace.labelled()) == ["flux"]
    assert len(trace.of_kind("MeasurementOnOff")) == 2


def test_the_man_page_has_every_command_and_option(prefix):
    source = gzip.decompress((prefix / "share/man/man1/weft.1.gz").read_bytes()).decode()
    page = harness.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n"], input=source)
    assert page.stderr == ""
    _, *parts = re.split(r"^   weft (\w+) ", page.stdout, flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2]))
    assert list(sections) == commands()
    for command, text in sections.items():
        assert [option for option in options(command) if option not in text] == ["--help"]


def complete(prefix, *words):
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _weft
                printf '%s\\n' "${COMPREPLY[@]}" """
    return harness.run(["bash", "-c", script, prefix / "share/bash-completion/completions/weft",
                        "weft", *words], env=environment(prefix)).stdout.split()


def test_completion(prefix):
    assert complete(prefix, "") == ["--help", "--version", *commands()]
    assert complete(prefix, "mer") == ["merge"]
    for command in commands():
        assert [word.rstrip("=") for word in complete(prefix, command, "--")] == options(command)
    assert complete(prefix, "run", "-o", "trace", "--pau") == ["--paused"]
    assert "gfortran" in complete(prefix, "run", "--output", "=", "trace", "--paused", "gfortr")
    # Nothing, so that the shell completes a file's name.
    assert complete(prefix, "run", "-o", "gfortr") == []
    assert complete(prefix, "run", "./app", "--pau") == []


def test_the_package_names_what_it_needs_and_runs_the_main_job(tmp_path):
    harness.run(["cpack", "--config", harness.BUILD / "CPackConfig.cmake"], cwd=tmp_path)
    (package,) = tmp_path.glob("weft_*.deb")
    harness.run(["dpkg-deb", "-x", package, tmp_path / "root"])
    depends = harness.run(["dpkg-deb", "-f", package, "Depends"]).stdout
    printed = harness.run(["objdump", "-p", tmp_path / "root/usr/bin/weft"]).stdout
    for library in re.findall(r"NEEDED +(\S+)", printed):
        owners = re.findall(r"^([^:]+):", harness.run(["dpkg", "-S", f"*/{library}"]).stdout, re.M)
        assert set(owners) & {each.split()[0] for each in depends.split(",")}, library
    run_main_job(tmp_path / "root/usr", tmp_path)


def test_the_converters_build_without_mpi_hwloc_or_openmp(tmp_path):
    modules = tmp_path / "pkgconfig"
    modules.mkdir()
    folders = harness.run(["pkg-config", "--variable=pc_path", "pkg-config"]).stdout.strip()
    found = {path.name: path for folder in reversed(folders.split(":"))
             for path in Path(folder).glob("*.pc")}
    for name, path in found.items():
        if not re.search("mpi|hwloc", name):
            (modules / name).symlink_to(path)
    build = tmp_path / "build"
    harness.run(["cmake", "-S", harness.ROOT, "-B", build, "-G", "Unix Makefiles",
                 "-DWEFT_RECORDER=OFF", "-DBUILD_TESTING=OFF", "-DCMAKE_BUILD_TYPE=None",
                 "-DWEFT_STRICT=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_MPI=ON"],
                env={"PKG_CONFIG_LIBDIR": str(modules)})
    harness.run(["cmake", "--build", build, "--parallel", "2"], timeout=800)
    included = {Path(word).name for path in build.rglob("*.o.d")
                for word in path.read_text().split()}
    assert "glib.h" in included and not included & {"mpi.h", "hwloc.h", "omp.h", "omp-tools.h"}

    harness.run(["cmake", "--install", build, "--prefix", tmp_path / "prefix"])
    converter = tmp_path / "prefix/bin/weft"
    assert not re.search("mpi|hwloc", harness.run(["ldd", converter]).stdout)
    assert "only the converters" in harness.run([converter, "info"]).stdout
    harness.trace(tmp_path / "trace", harness.program("install/marks.c", compiler="gcc"))
    harness.run([converter, "paraver", tmp_path / "trace"])
    assert "solve" in (tmp_path / "trace/paraver/trace.pcf").read_text()

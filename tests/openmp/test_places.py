"""Source places and the system tree."""
import os
import re
import shutil

import pytest

import archive
import harness

ADVANCE = "physics::Solver<double>::advance(double)"


def trace(tmp_path, *command):
    result = harness.trace(tmp_path / "trace", *command)
    return harness.facts(result.stdout), archive.rank(tmp_path / "trace")


def build(*flags, compiler="clang"):
    return harness.program("openmp/programs/places.cpp", *flags, compiler=compiler)


def regions(recorded, name):
    return list(dict.fromkeys(span.region for span in recorded.named(name)))


@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O2 -no-pie -gdwarf-4 -Wl,--build-id=none"])
def test_regions_have_function_file_and_line(tmp_path, compiler, flags):
    facts, recorded = trace(tmp_path, build(*flags.split(), compiler=compiler))
    first, last = regions(recorded, "!$omp parallel")
    (task,), (critical,) = regions(recorded, "!$omp task"), regions(recorded, "!$omp critical")
    for region, name, function in [(first, "region", ADVANCE), (task, "task", ADVANCE),
                                   (critical, "critical", ADVANCE),
                                   (last, "last statement", "ends_in_a_region")]:
        assert region.source_file == str(harness.ROOT / "tests/openmp/programs/places.cpp")
        assert region.begin_line_number == facts[name][0]
        assert region.name.endswith(f" @places.cpp:{facts[name][0]}")
        assert region.description == function


def assert_offsets_only(recorded, facts, original):
    region = regions(recorded, "!$omp parallel")[0]
    assert {each.begin_line_number for each in recorded.definitions.regions} == {0}
    offset = int(re.fullmatch(r"!\$omp parallel @app\+0x(\w+)", region.name)[1], 16)
    place = harness.run(["addr2line", "-e", original, hex(offset - 1)]).stdout
    assert f"places.cpp:{facts['region'][0]}" in place
    assert region.description == ""


def test_a_stripped_binary_gives_object_and_offset(tmp_path):
    original = build("-gdwarf-4")
    harness.run(["strip", original, "-o", tmp_path / "app"])
    facts, recorded = trace(tmp_path, tmp_path / "app")
    assert_offsets_only(recorded, facts, original)


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_binary_rebuilt_before_sealing_gives_no_line(tmp_path, build_id):
    original = build("-gdwarf-4", f"-Wl,--build-id={build_id}")
    shutil.copy(original, tmp_path / "app")
    shutil.copy(build("-O0", f"-Wl,--build-id={build_id}"), tmp_path / "new")
    facts, recorded = trace(tmp_path, "sh", "-c", f"cd '{tmp_path}' && ./app && mv new app")
    assert_offsets_only(recorded, facts, original)


def test_plugins_that_share_addresses_keep_their_own_lines(tmp_path):
    plugins = [harness.program("openmp/programs/plugin.c", "-shared", "-fPIC", *flags)
               for flags in ([], ["-DSECOND"])]
    facts, recorded = trace(tmp_path, build(), *plugins)
    assert [span.region.begin_line_number for span in recorded.named("!$omp parallel")
            if span.region.description == "run"] == facts["plugin"]


def cpus_in(text):
    bounds = [[int(number) for number in part.split("-")] for part in text.split(",")]
    return [cpu for each in bounds for cpu in range(each[0], each[-1] + 1)]


def test_the_system_tree_is_hwlocs(tmp_path):
    harness.trace(tmp_path / "trace", build(),
                  env={"HWLOC_SYNTHETIC": "package:2 group:2 [numa] core:3 pu:2"})
    definitions = archive.merged(tmp_path / "trace").definitions
    cores = {}
    for each in definitions.system_tree_node_properties:
        path, node = [], each.system_tree_node
        while node:
            path.insert(0, node.name)
            node = node.parent
        if each.system_tree_node.class_name == "core":
            cores[tuple(path)] = cpus_in(each.value)
    assert cores == {("machine", os.uname().nodename, f"package {core // 6}",
                      f"NUMA node {core // 3}", f"core {core}"): [2 * core, 2 * core + 1]
                     for core in range(12)}


def test_threads_have_their_binding_and_cpu(tmp_path):
    allowed = sorted(os.sched_getaffinity(0))
    places = [allowed[-1], allowed[0]]
    harness.trace(tmp_path / "trace", build(),
                  env={"OMP_PLACES": "{%d},{%d}" % tuple(places), "OMP_PROC_BIND": "close"})
    recorded = archive.rank(tmp_path / "trace")
    bindings = recorded.location_properties("weft::binding")
    assert [cpus_in(bindings[0, thread]) for thread in (0, 1)] == [[cpu] for cpu in places]
    last_seen = {event.thread: event.value for event in recorded.parameters("cpu")}
    assert [last_seen[0], last_seen[1]] == places


def test_a_file_has_one_path_however_the_compiler_was_given_it(tmp_path):
    (tmp_path / "build").mkdir()
    source = tmp_path / "kernel.c"
    source.write_text("int main(void) {\n#pragma omp parallel\n{}\n#pragma omp target\n{}\n}")
    runtime = harness.run(["clang-19", "-print-resource-dir"]).stdout.strip() + "/../.."
    harness.run(["clang-19", "-g", "-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu",
                 f"-L{runtime}", f"-Wl,-rpath,{runtime}", "../kernel.c"], cwd=tmp_path / "build")
    harness.trace(tmp_path / "trace", tmp_path / "build/a.out")
    trace = archive.rank(tmp_path / "trace")
    assert trace.named("!$omp target") and trace.named("!$omp parallel")
    assert {span.region.source_file for span in trace.spans
            if span.region.begin_line_number} == {str(source)}

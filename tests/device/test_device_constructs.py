"""Target constructs, memory routines and target tasks, on LLVM's host devices."""
import signal
import sys

import otf2
import pytest

import archive
import harness
import offload


def traced(directory, binary, *arguments, **options):
    facts = harness.facts(harness.trace(directory, binary, *arguments, **options).stdout)
    trace = archive.rank(directory)
    return facts, trace, offload.operations(trace)


@pytest.fixture(scope="module")
def constructs():
    return harness.offload_program("device/constructs.c")


@pytest.fixture(scope="module")
def scenes():
    return harness.offload_program("device/scenes.c")


@pytest.fixture(scope="module", params=["rpath", "library path"])
def run(request, constructs, tmp_path_factory):
    env = {"LD_LIBRARY_PATH": str(harness.llvm_libraries()) * (request.param != "rpath")}
    return traced(tmp_path_factory.mktemp("constructs") / "trace", constructs, env=env)


def test_the_result_is_unchanged(run, constructs):
    assert run[0]["result"] == harness.facts(harness.run([constructs]).stdout)["result"]


def test_each_transfer_has_its_device_direction_bytes_and_line(run):
    facts, _, operations = run
    expected = [("kernel", "!$omp target", 0, "in", 1000),
                ("kernel", "!$omp target", 0, "out", 2000),
                ("data", "!$omp target enter data", 1, "in", 3000),
                ("update", "!$omp target update", 1, "out", 300),
                ("data", "!$omp target exit data", 1, "out", 3000),
                ("enter", "!$omp target enter data", 2, "in", 1000),
                ("exit", "!$omp target exit data", 2, "out", 1000),
                ("copy in", "omp_target_memcpy", 3, "in", 400),
                ("copy out", "omp_target_memcpy", 3, "out", 200),
                *3 * [("rectangle", "omp_target_memcpy", 3, "in", 10)],
                ("asynchronous", "omp_target_memcpy", 3, "in", 50)]
    copies = offload.of_kind(operations, "in", "out")
    assert [(copy.line, archive.construct(copy.construct), copy.device, copy.kind, copy.bytes)
            for copy in copies] == [(facts[line][0], name, f"Device {device}", kind, size)
                                    for line, name, device, kind, size in expected]
    assert {copy.attribute("host_address") for copy in copies
            if copy.device == "Device 1"} == set(facts["address"])


def test_kernels_have_name_line_size_and_mode(run):
    facts, _, operations = run
    first, second = offload.of_kind(operations, "kernel")
    for kernel, name, teams, threads in (first, "kernel", 1, None), (second, "teams", 2, 3):
        region = kernel.first.region
        assert region.name == f"run_constructs @constructs.c:{facts[name][0]}"
        assert region.source_file.endswith("/constructs.c")
        assert region.begin_line_number == kernel.line == facts[name][0]
        assert (kernel.attribute("teams"), kernel.attribute("threads")) == (teams, threads)
        assert kernel.attribute("kernel_mode") == offload.HOST


def test_operations_are_host_observed_and_lie_within_their_construct(run):
    _, trace, operations = run
    for operation in operations:
        assert operation.attribute("host_observed") == 1
        assert any(span.region is operation.construct and span.enter.time < operation.first.time
                   and operation.last.time < span.leave.time for span in trace.spans)


def test_memory_in_use_follows_allocation_and_deletion(run):
    _, trace, operations = run
    memory = offload.memory(trace)
    assert memory[0, "Device 1"] == [3000, 0]
    assert memory[0, "Device 3"] == [500, 1100, 600, 0]
    for device in "Device 0", "Device 2":
        assert memory[0, device][1::2] == [3000, 0]
    for kind in "allocate", "free":
        assert sorted(operation.bytes for operation in offload.of_kind(operations, kind)) == [
            500, 600, 1000, 1000, 2000, 2000, 3000]


def test_each_memory_routine_is_one_region_at_its_line(run):
    facts, trace, _ = run
    for name, keys in {"omp_target_alloc": ["alloc"], "omp_target_free": ["free"],
                       "omp_target_associate_ptr": ["associate"],
                       "omp_target_disassociate_ptr": ["disassociate"],
                       "omp_target_memcpy": ["copy in", "copy out", "rectangle", "asynchronous"],
                       }.items():
        assert [span.region.begin_line_number for span in trace.named(name)] == [
            line for key in keys for line in facts[key]]


def test_each_device_is_an_accelerator_of_its_process_with_one_stream(run):
    _, trace, _ = run
    streams = offload.locations(trace, otf2.LocationType.ACCELERATOR_STREAM).values()
    assert [stream.group.name for stream in streams] == [f"Device {n}" for n in range(4)]
    assert {stream.group.creating_location_group.name for stream in streams} == {"Process"}


def test_kernels_keep_function_and_line_without_debug_information(tmp_path):
    binary = harness.offload_program("device/constructs.c", "-g0")
    facts, _, operations = traced(tmp_path / "t", binary)
    assert [kernel.first.region.name for kernel in offload.of_kind(operations, "kernel")] == [
        f"run_constructs @line {facts[name][0]}" for name in ("kernel", "teams")]


@pytest.fixture(scope="module")
def nowait(tmp_path_factory):
    binary = harness.offload_program("device/nowait.c")
    return traced(tmp_path_factory.mktemp("nowait") / "trace", binary)


def test_target_tasks_sit_in_the_dependence_graph_at_their_lines(nowait):
    facts, trace, _ = nowait
    assert facts["result"] == [142]
    chain = [task for task in trace.tasks.values() if task.line in facts["chain"]]
    assert [task.line for task in chain] == facts["chain"]
    assert all(task.flags & archive.TARGET for task in chain)
    chain = [trace.labelled()["first"], *chain, trace.labelled()["last"]]
    for before, after in zip(chain, chain[1:]):
        assert after.predecessors == {before.id}


def test_each_operation_leads_back_to_its_task(nowait):
    facts, trace, operations = nowait
    by_line = {task.line: task.id for task in trace.tasks.values()}
    by_line[facts["in task"][0]] = trace.labelled()["last"].id
    for line in *facts["chain"], *facts["in task"]:
        assert {operation.task for operation in operations if operation.line == line} == {
            by_line[line]}
    (task,) = {each.task for each in operations if [each.line] == facts["undeferred"]}
    assert trace.tasks[task].predecessors == {trace.labelled()["last"].id}


def test_helper_threads_are_named(nowait):
    facts, trace, operations = nowait
    kinds = trace.location_properties("weft::kind")
    threads = offload.locations(trace, otf2.LocationType.CPU_THREAD)
    issuers = {(0, each.launch.thread) for each in operations if each.line in facts["chain"]}
    assert {(kinds[key], threads[key].name.rpartition(" ")[0]) for key in issuers} == {
        ("helper", "OMP hidden helper")}


def test_a_device_has_as_many_streams_as_kernels_overlap(nowait):
    facts, _, operations = nowait
    for device, count in ("Device 0", 1), ("Device 1", facts["overlapping"][0]):
        assert len({each.stream for each in operations if each.device == device}) == count


def test_a_pause_leaves_operations_out_but_keeps_the_memory_total(tmp_path, scenes):
    _, trace, operations = traced(tmp_path / "t", scenes, "pause")
    assert [(operation.kind, operation.bytes) for operation in operations] == [
        ("allocate", 1000), ("in", 1000),
        ("allocate", 30), ("in", 30), ("kernel", None), ("out", 30), ("free", 30), ("free", 200)]
    assert offload.memory(trace) == {(0, "Device 0"): [1000, 230, 200, 0]}


@pytest.mark.parametrize("library_path", ["", harness.llvm_libraries()])
def test_excluded_devices_leave_no_mark(tmp_path, scenes, library_path):
    _, trace, operations = traced(tmp_path / "t", scenes, "pause", options=["--exclude", "devices"],
                                  env={"LD_LIBRARY_PATH": str(library_path)})
    assert not operations and len(trace.definitions.location_groups) == 1
    assert not [span for span in trace.spans if "target" in span.region.name]


def test_a_kill_inside_a_kernel_keeps_the_kernel_as_unfinished(tmp_path, scenes):
    _, _, operations = traced(tmp_path / "t", scenes, "die", status=-signal.SIGKILL, check=3)
    assert ["weft::cut" in kernel.last.attributes
            for kernel in offload.of_kind(operations, "kernel")] == [False, True]


def test_tracing_does_not_start_the_runtime_earlier(tmp_path, scenes):
    env = {"LD_LIBRARY_PATH": ""}
    facts, _, operations = traced(tmp_path / "t", scenes, "configure", env=env)
    assert facts == harness.facts(harness.run([scenes, "configure"], env=env).stdout)
    assert facts["threads"] == [7] and operations


def test_tracing_loads_no_other_library(tmp_path, scenes):
    def loaded(name, *prefix):
        harness.run([*prefix, "env", "LD_DEBUG=libs", f"LD_DEBUG_OUTPUT={tmp_path / name}", scenes,
                     "repeat"], env={"LD_LIBRARY_PATH": ""})
        return {line.partition("calling init: ")[2] for log in tmp_path.glob(f"{name}.*")
                for line in log.read_text().splitlines()
                if "calling init: " in line and "/proc/" not in line and "/tmp/tmpfile" not in line}

    added = loaded("traced", harness.WEFT, "run", "-o", tmp_path / "t", "--") ^ loaded("plain")
    assert harness.without_sanitizers(added) == [str(harness.BUILD / "lib" / "libweft.so")]


def test_kernels_of_a_plug_in_are_found_and_demangled(tmp_path):
    library = harness.offload_program("device/plugin.cpp", "-shared", "-fPIC")
    script = f"import ctypes; assert ctypes.CDLL({str(library)!r}).compute(20) == 41"
    facts, _, operations = traced(tmp_path / "t", sys.executable, "-c", script)
    assert [kernel.first.region.name for kernel in offload.of_kind(operations, "kernel")] == [
        f"{number} solver::twice<{number}>({number}) @plugin.cpp:{facts['kernel'][0]}"
        for number in ("int", "double")]


@pytest.mark.parametrize("options, env", [(["--exclude", "tasks"], {}),
                                          (["--detail", "runtime"], {}),
                                          ([], {"LIBOMP_USE_HIDDEN_HELPER_TASK": "0"})])
def test_other_settings_give_the_same_operations(tmp_path, run, constructs, options, env):
    _, _, operations = traced(tmp_path / "t", constructs, options=options, env=env)
    assert [(each.kind, each.device, each.bytes) for each in operations] == [
        (each.kind, each.device, each.bytes) for each in run[2]]

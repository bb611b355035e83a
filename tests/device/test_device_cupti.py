"""NVIDIA GPUs without a GPU: real sm_90 images and LLVM's CUDA plug-in on a fake driver, and
activity records made of CUPTI's own structs."""
import signal
import struct

import pytest

import archive
import harness
import offload

FAKE = harness.BUILD / "tests" / "fake-gpu"
KERNEL_TIME, COPY_TIME = 3_000_000, 200_000

pytestmark = pytest.mark.skipif(
    not FAKE.exists(), reason="needs CUPTI's headers: run scripts/install-cupti-headers and build")


@pytest.fixture(scope="module")
def modes():
    """LLVM 19 refuses the header flags that CUDA 13 writes, so the image gets CUDA 12's."""
    binary = offload.gpu_program("device/modes.c")
    content = bytearray(binary.read_bytes())
    struct.pack_into("<I", content, content.index(b"\x7fELF", 1) + 48, 0x5A055A)
    binary.write_bytes(content)
    return binary


@pytest.fixture(scope="module")
def own_cuda():
    return harness.program("device/own_cuda.c", f"-L{FAKE}", "-lcuda")


def traced(directory, binary, *arguments, cupti="", **options):
    result = harness.trace(directory, binary, *arguments, **options, env={
        "LD_LIBRARY_PATH": str(FAKE), "OMP_TARGET_OFFLOAD": "mandatory", "FAKE_CUPTI": cupti})
    trace = archive.rank(directory)
    return harness.facts(result.stdout), trace, offload.operations(trace), result.stderr


@pytest.fixture(scope="module")
def run(modes, tmp_path_factory):
    directory = tmp_path_factory.mktemp("modes") / "trace"
    return *traced(directory, modes), directory


def assert_device_timed(facts, operations):
    for name, kinds, duration in ("kernel", ["kernel"], KERNEL_TIME), (
            "copy", ["in", "out"], COPY_TIME):
        for operation in offload.of_kind(operations, *kinds):
            assert operation.first.time in facts[f"{name} start"]
            assert (operation.duration, operation.attribute("host_observed")) == (duration, None)


def test_modes_come_from_the_image(run):
    facts, _, operations, *_ = run
    assert [(kernel.line, kernel.attribute("kernel_mode"))
            for kernel in offload.of_kind(operations, "kernel")] == [
                (facts[name][0], mode) for name, mode in offload.MODES.items()]


def test_openmp_operations_get_the_gpus_times_and_sizes(run):
    facts, trace, operations, stderr, _ = run
    assert stderr == ""
    assert_device_timed(facts, operations)
    first, nowait, last = offload.of_kind(operations, "kernel")
    assert [kernel.first.time for kernel in (first, nowait, last)] == facts["kernel start"]
    assert (first.attribute("teams"), first.attribute("threads")) == (5, 64)
    assert trace.tasks[nowait.task].line == nowait.line
    assert (first.device, last.device) == ("Device 0", "Device 1")


def test_the_runtimes_own_copies_are_not_counted(run):
    _, _, operations, *_ = run
    assert [(copy.kind, copy.bytes) for copy in offload.of_kind(operations, "in", "out")] == [
        ("in", 400), ("in", 800), *3 * [("in", 4000), ("out", 4000)]]


def test_a_copy_between_devices_arrives_on_the_second(run):
    (copy,) = [copy for copy in offload.of_kind(run[2], "in") if copy.bytes == 800]
    assert (copy.device, copy.attribute("host_address")) == ("Device 1", None)


def test_work_that_seems_to_precede_its_launch_keeps_its_length(tmp_path, modes):
    _, _, operations, _ = traced(tmp_path / "t", modes, cupti="early")
    assert [each.duration for each in offload.of_kind(operations, "kernel")] == 3 * [KERNEL_TIME]


@pytest.mark.parametrize("cupti, warning", [("busy", "another profiler is running"),
                                            ("drop", "dropped records"), ("unfinished", None)])
def test_the_host_times_what_cupti_does_not(tmp_path, modes, cupti, warning):
    _, _, operations, stderr = traced(tmp_path / "t", modes, cupti=cupti)
    assert [kernel.attribute("kernel_mode") for kernel in offload.of_kind(operations, "kernel")
            ] == list(offload.MODES.values())
    assert all(operation.attribute("host_observed") for operation in operations)
    assert [warning in line for line in stderr.splitlines()] == [True] * bool(warning)


def test_the_programs_own_cuda_work_appears(tmp_path, own_cuda):
    facts, trace, operations, _ = traced(tmp_path / "t", own_cuda, 0)
    assert [(each.construct.name, each.kind, each.bytes or each.first.region.name)
            for each in operations] == [("cuMemcpyHtoDAsync", "in", 700),
                                        ("cudaLaunchKernel", "kernel", "scale(float*, int)"),
                                        *3 * [("cudaGraphLaunch", "kernel", "node")],
                                        ("cuMemcpyDtoHAsync", "out", 300)]
    assert_device_timed(facts, operations)
    kernel = operations[1]
    assert (kernel.attribute("teams"), kernel.attribute("threads")) == (12, 256)
    assert kernel.task == trace.labelled()["launcher"].id
    assert {operation.device for operation in operations} == {"CUDA device 1"}
    (wait,) = trace.named("cuStreamSynchronize")
    assert wait.leave.time >= max(each.last.time for each in operations[2:5]) - 10_000


def test_records_find_their_calls_across_many_buffers_in_reverse_order(tmp_path, own_cuda):
    count = 3000
    _, _, operations, _ = traced(tmp_path / "t", own_cuda, count)
    assert [each.attribute("teams") for each in operations[6:]] == list(range(count, 0, -1))
    assert len({operation.stream for operation in operations}) <= 2


def test_a_killed_job_keeps_the_work_that_was_finished(tmp_path, own_cuda):
    _, _, operations, _ = traced(tmp_path / "t", own_cuda, 5, "die", status=-signal.SIGKILL,
                                 check=3)
    assert [each.attribute("teams") for each in operations[6:]] == [5, 4, 3, 2, 1]


@pytest.mark.parametrize("ending, cupti, cause", [(["quit"], "", "called _exit before the GPU"),
                                                  ([], "drop", "CUPTI dropped records")])
def test_a_trace_that_lacks_work_says_so(tmp_path, own_cuda, ending, cupti, cause):
    traced(tmp_path / "t", own_cuda, 0, *ending, cupti=cupti, check=None)
    assert cause in harness.weft("check", tmp_path / "t", status=3).stdout


def test_excluded_devices_leave_cupti_alone(tmp_path, own_cuda):
    _, _, operations, stderr = traced(tmp_path / "t", own_cuda, 0, cupti="busy",
                                      options=["--exclude", "devices"])
    assert not operations and stderr == ""


def test_the_report_gives_each_kernels_mode_and_time(run):
    facts, *_, directory = run
    assert "not counting CUPTI's" in harness.weft("report", directory).stdout
    assert {row["line"]: (row["mode"], row["time_ns"], row["host_observed"])
            for row in harness.report(directory)["kernels"]} == {
                facts[name][0]: (name, KERNEL_TIME, False) for name in offload.MODES}

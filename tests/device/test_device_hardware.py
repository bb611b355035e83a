"""The CUPTI path on a real NVIDIA GPU. scripts/check-gpu runs this module."""
import signal

import pytest

import archive
import harness
import offload

CLOCK_TOLERANCE = 5_000


@pytest.fixture(scope="module")
def architecture():
    return offload.gpu_architecture() or pytest.skip("needs an NVIDIA GPU: nvidia-smi finds none")


@pytest.fixture(scope="module")
def cuda(architecture):
    return offload.cuda_program("device/hardware.cu", architecture)


@pytest.fixture(scope="module")
def modes(architecture):
    try:
        binary = offload.gpu_program("device/modes.c", architecture)
        harness.run([binary], env={"OMP_TARGET_OFFLOAD": "mandatory"})
    except AssertionError as failure:
        pytest.skip(f"Clang 19 cannot offload to this GPU even untraced; it needs CUDA 12 and at "
                    f"most sm_90: {failure}")
    return binary


def traced(directory, *command, **options):
    result = harness.trace(directory, *command, env={"OMP_TARGET_OFFLOAD": "mandatory"}, **options)
    assert "weft:" not in result.stderr or options.get("check")
    trace = archive.rank(directory)
    operations = offload.of_kind(offload.operations(trace), "kernel", "in", "out")
    assert not any(operation.attribute("host_observed") for operation in operations)
    return harness.facts(result.stdout), trace, operations


def blocks(kernels):
    return [kernel.attribute("teams") for kernel in kernels]


def test_a_cuda_program_is_timed_by_the_gpu(tmp_path, cuda):
    facts, _, (there, kernel, back) = traced(tmp_path / "t", cuda, "one")
    assert [(copy.kind, copy.bytes) for copy in (there, back)] == [("in", 4096), ("out", 1024)]
    assert (kernel.first.region.name, kernel.attribute("teams"), kernel.attribute("threads")) == (
        "spin(long long)", 3, 64)
    assert kernel.duration == pytest.approx(facts["spin"][0], rel=0.01)


def test_each_kind_of_copy_has_its_direction_and_bytes(tmp_path, cuda):
    _, _, copies = traced(tmp_path / "t", cuda, "copies")
    assert [(copy.construct.name, copy.kind, copy.bytes) for copy in copies] == [
        ("cudaMemcpyAsync", "in", 100), ("cudaMemcpy", "in", 200), ("cudaMemcpy2D", "out", 300),
        ("cudaMemcpyToSymbol", "in", 96)]


def test_concurrent_kernels_overlap(tmp_path, cuda):
    _, _, kernels = traced(tmp_path / "t", cuda, "streams", 4)
    assert len({kernel.stream for kernel in kernels}) == 4
    assert max(each.first.time for each in kernels) < min(each.last.time for each in kernels)


def test_a_graphs_kernels_appear_when_it_is_launched(tmp_path, cuda):
    _, _, kernels = traced(tmp_path / "t", cuda, "graph", 1000)
    assert blocks(kernels) == 1000 * [1, 2, 3]
    assert {kernel.construct.name for kernel in kernels} == {"cudaGraphLaunch"}


def test_kernels_lead_back_to_their_threads(tmp_path, cuda):
    _, _, kernels = traced(tmp_path / "t", cuda, "threads", 2000)
    threads = {kernel.launch.thread for kernel in kernels}
    assert sorted(blocks(kernel for kernel in kernels if kernel.launch.thread == thread)
                  for thread in threads) == [list(range(first, first + 2000))
                                             for first in range(1, 8000, 2000)]


def test_the_gpus_times_are_on_the_hosts_clock(tmp_path, cuda):
    facts, _, kernels = traced(tmp_path / "t", cuda, "clocks", 300)
    for kernel, before, after in zip(kernels, facts["before"], facts["after"], strict=True):
        assert before < kernel.first.time and kernel.last.time < after + CLOCK_TOLERANCE


@pytest.mark.parametrize("scene", ["returns", "forks", "resets"])
def test_finished_work_is_there_however_the_program_goes_on(tmp_path, cuda, scene):
    _, _, kernels = traced(tmp_path / "t", cuda, scene, 3000)
    assert blocks(kernels) == list(range(1, 3001))


def test_finished_work_survives_a_kill(tmp_path, cuda):
    _, _, kernels = traced(tmp_path / "t", cuda, "killed", 3000, status=-signal.SIGKILL, check=3)
    assert blocks(kernels) == list(range(1, 3001))


def test_a_kernel_that_hangs_holds_back_few_of_the_earlier_ones(tmp_path, cuda):
    _, trace, kernels = traced(tmp_path / "t", cuda, "hangs", 100, status=-signal.SIGALRM, check=3)
    assert len(trace.named("cudaLaunchKernel")) == 101
    assert len(kernels) >= 60 and blocks(kernels) == list(range(1, len(kernels) + 1))


def test_a_trace_that_lacks_the_last_work_is_cut(tmp_path, cuda):
    _, trace, kernels = traced(tmp_path / "t", cuda, "quits", 3000, check=3)
    assert len(kernels) < len(trace.named("cudaLaunchKernel")) == 3000


def test_work_that_outlasts_the_program_is_not_made_up(tmp_path, cuda):
    facts, trace, kernels = traced(tmp_path / "t", cuda, "leaves work")
    assert len(trace.named("cudaLaunchKernel")) == 1
    assert [kernel.duration for kernel in kernels] in (
        [], [pytest.approx(facts["spin"][0], rel=0.01)])


def test_openmp_kernels_are_timed_by_the_gpu(tmp_path, modes):
    facts, _, operations = traced(tmp_path / "t", modes)
    kernels = offload.of_kind(operations, "kernel")
    assert [(kernel.line, kernel.attribute("kernel_mode")) for kernel in kernels] == [
        (facts[name][0], mode) for name, mode in offload.MODES.items()]
    assert (kernels[0].attribute("teams"), kernels[0].attribute("threads")) == (5, 64)
    assert [copy.bytes for copy in offload.of_kind(operations, "out")][-3:] == 3 * [4000]


def test_ranks_and_threads_share_a_gpu(tmp_path, architecture, modes):
    binary = offload.gpu_program("device/ranks.c", architecture, mpi=True)
    facts, _, _ = traced(tmp_path / "t", binary, ranks=2)
    report = harness.report(tmp_path / "t")
    sizes = {way: [size for name in facts if name.endswith(way) for size in facts[name]]
             for way in ("in", "out")}
    assert report["devices"]["kernels"] == len(sizes["in"])
    assert report["devices"]["bytes_to_device"] == sum(sizes["in"])
    assert report["devices"]["bytes_from_device"] == sum(sizes["out"])
    assert not any(kernel["host_observed"] for kernel in report["kernels"])

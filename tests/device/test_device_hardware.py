"""The CUPTI path on a real NVIDIA GPU. scripts/check-gpu runs this module."""
import shutil

import pytest

import archive
import harness
import offload


@pytest.fixture(scope="module")
def architecture():
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    result = shutil.which(query[0]) and harness.run(query, status=None)
    if not result or result.returncode or not result.stdout.strip():
        pytest.skip("needs an NVIDIA GPU, and nvidia-smi finds none")
    return "sm_" + result.stdout.split()[0].replace(".", "")


def traced(directory, binary):
    result = harness.trace(directory, binary, env={"OMP_TARGET_OFFLOAD": "mandatory"})
    assert "weft:" not in result.stderr
    trace = archive.rank(directory)
    operations = offload.of_kind(offload.operations(trace), "kernel", "in", "out")
    assert not any(operation.attribute("host_observed") for operation in operations)
    return harness.facts(result.stdout), trace, operations


def test_a_cuda_program_is_timed_by_the_gpu(tmp_path, architecture):
    harness.run(["nvcc", f"-arch={architecture}", harness.ROOT / "tests/device/hardware.cu",
                 "-o", tmp_path / "spin"])
    facts, trace, (there, kernel, back) = traced(tmp_path / "trace", tmp_path / "spin")
    assert [(copy.kind, copy.bytes) for copy in (there, back)] == [("in", 4096), ("out", 1024)]
    assert (kernel.first.region.name, kernel.attribute("teams"), kernel.attribute("threads")) == (
        "spin(long long)", 3, 64)
    assert kernel.duration >= 0.99 * facts["spin"][0]
    # The clocks agree if the kernel ends before the wait for it does, give or take a millisecond.
    (wait,) = trace.named("cudaDeviceSynchronize")
    assert kernel.last.time <= wait.leave.time + 1_000_000


def test_openmp_kernels_are_timed_by_the_gpu(tmp_path, architecture):
    try:
        binary = offload.gpu_program("device/modes.c", architecture)
        harness.run([binary], env={"OMP_TARGET_OFFLOAD": "mandatory"})
    except AssertionError as failure:
        pytest.skip(f"Clang 19 cannot offload to this GPU even untraced; it needs CUDA 12 and at "
                    f"most sm_90: {failure}")
    facts, _, operations = traced(tmp_path / "trace", binary)
    kernels = offload.of_kind(operations, "kernel")
    assert [(kernel.line, kernel.attribute("kernel_mode")) for kernel in kernels] == [
        (facts[name][0], mode) for name, mode in offload.MODES.items()]
    assert (kernels[0].attribute("teams"), kernels[0].attribute("threads")) == (5, 64)
    assert [copy.bytes for copy in offload.of_kind(operations, "out")][-3:] == 3 * [4000]

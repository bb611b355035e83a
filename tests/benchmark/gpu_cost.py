"""Measures what tracing adds to one small CUDA operation on an NVIDIA GPU, beside CUPTI alone."""
import argparse
import sys
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(TESTS), str(TESTS / "device")]
import harness  # noqa: E402
import offload  # noqa: E402
from offload_cost import measure, medians  # noqa: E402


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="*", default=["queued", "awaited", "copied"])
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--count", type=int, default=50_000, help="operations in one run")
    options = parser.parse_args()
    architecture = offload.gpu_architecture() or sys.exit("This needs an NVIDIA GPU.")
    binary = offload.cuda_program("benchmark/launch.cu", architecture)
    floor = harness.program("benchmark/cupti_only.c", "-shared", "-Xcompiler=-fPIC", "-lcupti",
                            compiler="nvcc", openmp=False)
    tools = {"untraced": [], "CUPTI alone": ["env", f"CUDA_INJECTION64_PATH={floor}"],
             "weft": [harness.WEFT, "run", "-o", "trace"]}

    print(f"Medians of {options.rounds} rounds: ns for one operation untraced, then added ns.")
    print(f"{'':8}", *(f"{name:>12}" for name in tools))
    for kernel in options.kernels:
        plain, *traced = medians(
            [measure([*prefix, binary, kernel], options.count)[0] for prefix in tools.values()]
            for _ in range(options.rounds))
        print(f"{kernel:8} {plain:12.0f}", *(f"{time - plain:12.0f}" for time in traced),
              flush=True)


if __name__ == "__main__":
    main()

"""Many threads record at once. scripts/sanitize also runs this under ThreadSanitizer."""
import os

import pytest

import harness
import jobs


@pytest.fixture(params=["clang", "gcc"])
def crowd(request):
    """The program's own code is not instrumented, but ThreadSanitizer must see its threads."""
    flags = ["-Wl,--no-as-needed", "-ltsan"] if "TSAN_OPTIONS" in os.environ else []
    return harness.program("robustness/programs/crowd.c", *flags, compiler=request.param, mpi=True)


def test_nothing_is_lost(crowd, out):
    told = {name: value for name, [value] in
            harness.facts(harness.trace(out, crowd, ranks=2).stdout).items()}
    report = harness.report(out)
    assert report["tasks"]["completed"] == told["tasks"]
    assert report["messages"]["matched"] == told["messages"]
    assert jobs.traced(out) == dict.fromkeys([0, 1], [told["steps"]] * told["threads"])


def test_pauses_from_any_thread(crowd, out):
    harness.trace(out, crowd, "pauses", ranks=2)


def test_all_threads_run_into_a_limit(crowd, out):
    result = harness.trace(out, crowd, ranks=2, options=["--max-size", "1M"], check=3)
    assert result.stderr.count("recording stops") == 2

"""Many ranks, threads and events, in memory that does not grow with them."""
import harness
import jobs


def churn(out, threads, steps):
    """Returns the peak memory of the program, and of it and weft, in KiB."""
    program = harness.program("robustness/programs/churn.c", openmp=False)
    result = harness.run(["/usr/bin/time", "-f", "%M", *jobs.launcher(out), program, threads,
                          steps])
    return harness.facts(result.stdout)["peak_kib"][0], int(result.stderr.split()[-1])


def test_64_ranks(out, counts):
    harness.run([*jobs.launcher(out, ranks=64), jobs.victim(mpi=True), counts, 2, "-"], timeout=600)
    assert jobs.traced(out) == jobs.all_steps(2, ranks=64)
    harness.weft("check", out)


def test_2000_short_lived_threads(out):
    few, many = churn(out, 200, 20), churn(out, 2000, 20)
    assert jobs.traced(out) == {0: [20] * 2000}
    harness.weft("check", out)
    assert many[0] - few[0] < 2048 and many[1] - few[1] < 16384


def test_ten_times_the_events_take_no_more_memory(out):
    few, many = churn(out, 4, 250_000), churn(out, 4, 2_500_000)
    assert many[0] - few[0] < 2048 and many[1] - few[1] < 8192
    harness.weft("check", out)

"""However a job dies, all that it had recorded is in the trace, which says that it was cut."""
import os
import shutil
import signal

import pytest

import archive
import campaign
import harness
import jobs


def assert_cut(out, counts, *words):
    jobs.assert_nothing_lost(out, counts)
    verdict = harness.weft("check", out, status=3)
    assert all(word in verdict.stdout + verdict.stderr for word in words), verdict
    assert harness.report(out)["complete"] is False
    assert "journals" not in jobs.visible(out)


@pytest.mark.parametrize("ending, status, reason", [
    ("kill", -signal.SIGKILL, "signal 9"),
    ("term", -signal.SIGTERM, "signal 15"),
    ("segv", -signal.SIGSEGV, "signal 11"),
    ("exit", 5, "inside a parallel region"),
    ("_exit", 6, "inside a parallel region"),
])
def test_an_end_inside_a_parallel_region(out, counts, ending, status, reason):
    harness.run([*jobs.launcher(out), jobs.victim(), counts, 12, ending], status=status,
                cwd=out.parent)
    assert jobs.visible(out) == ["rank-0"]
    assert_cut(out, counts, "rank 0 ended early", "!$omp", "victim.c", reason)
    assert any("weft::cut" in span.leave.attributes
               for span in archive.rank(out).named("!$omp parallel"))


@pytest.mark.parametrize("ending, status", [("MPI_Abort", 9), ("kill", 137), ("_exit", 6)])
def test_the_death_of_one_rank(out, counts, ending, status):
    harness.run([*jobs.launcher(out, ranks=3), jobs.victim(mpi=True), counts, 5, ending],
                status=status)
    assert_cut(out, counts, "rank 2 ended early", "rank 0 ended early", "MPI_Sendrecv_replace")


def test_ranks_that_mpirun_kills_while_they_seal_are_complete(out, counts):
    harness.run([*jobs.launcher(out, ranks=3), jobs.victim(mpi=True), counts, 50, "fail"],
                status=42)
    assert jobs.traced(out) == jobs.all_steps(50, ranks=3)
    assert harness.report(out)["messages"]["unmatched"] == 0


def test_a_handler_may_exit_at_any_moment(out, counts):
    for _ in range(5):
        counts.unlink(missing_ok=True)
        with jobs.Job([*jobs.launcher(out), jobs.victim(), counts, jobs.FOR_EVER, "handler", 1],
                      env={"KMP_BLOCKTIME": "0"}) as job:
            jobs.await_steps(counts, 500)
            job.process.terminate()
            assert job.finish() == 7
        jobs.assert_nothing_lost(out, counts)


def test_a_handler_may_exit_while_its_thread_defines_a_name(out):
    namer = harness.program("robustness/programs/namer.c", "-O2", openmp=False)
    for _ in range(40):
        assert not harness.run([*jobs.launcher(out), namer], status=7, timeout=20).stderr
        harness.weft("check", out)
        shutil.rmtree(out)


def test_a_folder_that_a_killed_converter_has_emptied_is_removed(out, counts):
    with jobs.Job([*jobs.launcher(out), jobs.victim(), counts, jobs.FOR_EVER, "-", 1]):
        jobs.await_steps(counts, 1)
    (launch,) = (out / "journals").iterdir()
    harness.weft("seal", out)
    launch.mkdir(parents=True)
    assert_cut(out, counts)


def test_a_missing_rank_is_named_and_the_rest_converts(out, counts):
    harness.run([*jobs.launcher(out, ranks=3), jobs.victim(mpi=True), counts, 2, "-"])
    shutil.rmtree(out / "rank-1")
    assert "rank 1" in harness.weft("paraver", out).stderr
    assert sorted(jobs.traced(out)) == [0, 2]
    harness.weft("check", out, status=3)


def test_sealing_that_dies_leaves_the_exit_status_and_the_journal(out, counts):
    with jobs.Job([*jobs.launcher(out), jobs.victim(), counts, 1500, "wait"]) as job:
        job.read_line()
        before = set(job.members())
        job.process.stdin.close()
        job.process.stdin = None
        [sealer] = jobs.wait_until(lambda: set(job.members()) - before)
        os.kill(sealer, signal.SIGKILL)
        assert job.finish() == 0
    assert "weft merge" in job.errors
    report = harness.report(out)
    assert report["complete"] and report["tasks"]["completed"] == sum(jobs.counted(counts)[0])
    assert jobs.visible(out) == ["merged", "rank-0"]


@pytest.mark.parametrize("seed", range(12))
def test_a_kill_at_a_random_moment(tmp_path, seed):
    campaign.kill_once(tmp_path, seed)

"""Converters on a job that runs, or that ran on another node; and journals on a scratch disk."""
import os
import shutil
import signal

import pytest

import harness
import jobs


def forget_heartbeat(out):
    for launch in out.glob("journals/*/launch"):
        jobs.patch(launch, 64, "<q", 0)


@pytest.mark.parametrize("elsewhere", [False, True])
def test_converting_a_running_job_does_not_damage_it(out, counts, elsewhere):
    convert = (lambda *words, **options: jobs.from_another_node(out, *words, **options)
               ) if elsewhere else harness.weft
    with jobs.Job([*jobs.launcher(out, ranks=2), jobs.victim(mpi=True), counts, 150, "wait",
                   2]) as job:
        jobs.await_steps(counts, 1, ranks=2)
        for converter in ("merge", "paraver", "report"):
            done = jobs.counted(counts)
            assert "still seems to run" in convert(converter, out).stderr
            found = jobs.steps_in(out / "merged" / "traces.otf2")
            assert all(found[rank] >= done[rank] for rank in done), (converter, found, done)
        convert("check", out, status=3)
        assert job.finish() == 0
    assert job.errors == ""
    assert jobs.traced(out) == jobs.all_steps(150, ranks=2)
    assert "journals" not in jobs.visible(out) and not (out / "rank-0").is_symlink()
    harness.weft("check", out)


def test_threads_that_seal_at_once_overlook_no_rank(out, counts):
    race = harness.program("robustness/programs/first_use.c", "-shared", "-fPIC", openmp=False)
    jobs.killed_job(out, counts)
    harness.run(["taskset", "-c", min(os.sched_getaffinity(0)), harness.WEFT, "merge", out],
                env={"LD_PRELOAD": str(race)})
    assert jobs.steps_in(out / "merged" / "traces.otf2") == jobs.counted(counts)


def test_a_suspended_job_on_another_node_keeps_its_journal(out, counts):
    with jobs.Job([*jobs.launcher(out), jobs.victim(), counts, 100, "wait", 2]) as job:
        jobs.await_steps(counts)
        job.send(signal.SIGSTOP)
        forget_heartbeat(out)
        assert "journals stay" in jobs.from_another_node(out, "merge", out).stderr
        job.send(signal.SIGCONT)
        assert job.finish() == 0
    assert jobs.traced(out) == jobs.all_steps(100)
    harness.weft("check", out)


def test_a_job_that_was_killed_on_another_node(out, counts):
    jobs.killed_job(out, counts)
    assert "still runs" in jobs.from_another_node(out, "seal", "--ended", out, status=1).stderr
    forget_heartbeat(out)
    jobs.from_another_node(out, "merge", out)
    assert jobs.steps_in(out / "merged" / "traces.otf2") == jobs.counted(counts)
    made = (out / "rank-0" / "traces.otf2").stat()
    jobs.from_another_node(out, "check", out, status=3)
    assert (out / "rank-0" / "traces.otf2").stat().st_mtime_ns == made.st_mtime_ns

    jobs.from_another_node(out, "seal", "--ended", out)
    assert jobs.visible(out) == ["merged", "rank-0"]
    assert jobs.traced(out) == jobs.counted(counts)


@pytest.mark.parametrize("loss", ["truncated", "unwritten block"])
def test_a_lost_node_costs_only_the_end(out, counts, loss):
    jobs.killed_job(out, counts, 100)
    forget_heartbeat(out)
    [journal] = jobs.journals(out)
    size = journal.stat().st_size
    with open(journal, "r+b") as file:
        if loss == "truncated":
            file.truncate(size - jobs.BLOCK - 999)
        else:
            file.seek(size - 8192)
            file.write(bytes(4096))
    verdict = jobs.from_another_node(out, "check", out, status=3)
    assert "has not reached the trace directory" in verdict.stdout
    found, done = jobs.steps_in(out / "merged" / "traces.otf2")[0], jobs.counted(counts)[0]
    assert all(total // 2 < steps < total for steps, total in zip(found, done))


def test_scratch_holds_the_journal_and_is_cleared(out, counts, tmp_path):
    scratch = tmp_path / "local disk"
    with jobs.Job([*jobs.launcher(out, "--scratch", scratch, ranks=2), jobs.victim(mpi=True),
                   counts, 20, "wait"]) as job:
        job.read_line()
        assert len(list(scratch.glob("*/*.journal"))) == 2
        assert job.finish() == 0
    assert not any(scratch.iterdir()) and jobs.visible(out) == ["rank-0", "rank-1"]
    assert jobs.traced(out) == jobs.all_steps(20, ranks=2)


def test_a_wiped_scratch_disk_costs_only_the_last_seconds(out, counts, tmp_path):
    with jobs.Job([*jobs.launcher(out, "--scratch", tmp_path / "scratch"), jobs.victim(), counts,
                   jobs.FOR_EVER, "-", 100]):
        [copy] = jobs.wait_until(lambda: jobs.journals(out))
        done = jobs.counted(counts)[0]
        for _ in range(2):  # the first of these may have begun before the count was read
            header = copy.read_bytes()[:24]
            jobs.wait_until(lambda: copy.read_bytes()[:24] != header)
    shutil.rmtree(tmp_path / "scratch")
    assert jobs.traced(out)[0] >= done
    assert "has not reached" in harness.weft("check", out, status=3).stdout


def test_a_scratch_that_cannot_be_written_is_done_without(out, counts):
    result = harness.run([*jobs.launcher(out, "--scratch", "/dev/null/x"), jobs.victim(), counts, 2,
                          "-"])
    assert "/dev/null/x" in result.stderr
    assert jobs.traced(out) == jobs.all_steps(2)

"""`weft status` on jobs that hang in known places."""
import contextlib
import re
import signal
import time

import pytest

import harness
import jobs

DURATION = re.compile(r", for ([\d.]+)(?: to ([\d.]+))? s")


def status(out, *options, **run_options):
    result = harness.weft("status", out, *options, **run_options)
    assert result.stderr == ""
    return result.stdout


def lines_of(text):
    return DURATION.sub("", text).splitlines()


@contextlib.contextmanager
def hung(out, scene, ranks, facts=None):
    """Gives the job and the lines that it has named, once it has stood still for a while."""
    program = harness.program("robustness/programs/hangs.c", mpi=True)
    files = {"TMPDIR": str(out.parent), "OMPI_MCA_btl_vader_backing_directory": str(out.parent)}
    with jobs.Job([*jobs.launcher(out, ranks=ranks), program, scene], env=files) as job:
        named = harness.facts("".join(job.read_line() for _ in range(facts or ranks)))
        jobs.wait_until(lambda: time.sleep(0.3) or min(
            float(shortest) for shortest, _ in DURATION.findall(status(out))) > 0.6)
        yield job, {name: f"hangs.c:{lines[0]}" for name, lines in named.items()}


def test_a_ring_of_receives_while_it_hangs_and_after_its_death(out, tmp_path):
    started = time.monotonic()
    with hung(out, "ring", 3) as (job, at):
        places = [
            "",
            f"ranks 0-2, thread 0: in MPI_Recv @{at['stuck']}",
            *(f"    rank {rank} waits for a message from rank {(rank + 1) % 3}, tag 7, "
              "on MPI_COMM_WORLD" for rank in range(3)),
            "ranks 0-2, threads 1-3: idle",
            "",
            "a cycle of waiting ranks: 0 -> 1 -> 2 -> 0",
        ]
        files = sorted(out.rglob("*"))
        (tmp_path / "temporary").mkdir()
        first = status(out, env={"TMPDIR": str(tmp_path / "temporary")})
        assert lines_of(first) == ["ranks 0-2: running", *places]
        assert sorted(out.rglob("*")) == files and not any((tmp_path / "temporary").iterdir())

        time.sleep(0.5)
        before, after = (float(DURATION.search(text)[1]) for text in (first, status(out)))
        assert before + 0.35 < after < time.monotonic() - started + 0.1
        job.process.terminate()
        job.finish()
    assert lines_of(status(out))[-len(places):] == places
    harness.weft("merge", out)
    assert lines_of(status(out))[-len(places):] == places


def test_a_wait_lasts_until_the_warning_that_precedes_a_kill(out):
    """The kill comes before the first heartbeat, and takes `weft run` too."""
    program = harness.program("robustness/programs/hangs.c", mpi=True)
    with jobs.Job([*jobs.launcher(out), program, "ring"]) as job:
        job.read_line()
        time.sleep(1)
        job.process.send_signal(signal.SIGCONT)
        time.sleep(0.5)
        job.kill()
    assert float(DURATION.search(status(out))[1]) > 0.9


def test_a_collective_names_who_has_not_arrived(out):
    with hung(out, "collective", 4) as (_, at):
        assert [line for line in lines_of(status(out)) if line and "idle" not in line] == [
            "ranks 0-3: running",
            f"ranks 0-2, thread 0: in MPI_Barrier @{at['stuck']}",
            "    ranks 0-2 wait for rank 3 to arrive, on solver",
            f"rank 3, thread 0: in MPI_Wait @{at['wait']}",
            "    rank 3 waits for a message from rank 0, any tag, on solver",
            "a cycle of waiting ranks: 0 -> 3 -> 0",
        ]


def test_sends_that_wait_for_each_other(out):
    with hung(out, "sends", 3):
        lines = lines_of(status(out))
    assert "    rank 0 waits for rank 1 to receive a message, tag 3, on MPI_COMM_WORLD" in lines
    assert "    rank 2 waits for ranks 0-1 to arrive" in lines
    assert lines[-1] == "a cycle of waiting ranks: 0 -> 1 -> 0"


def test_waiting_for_a_slow_rank_is_no_cycle(out):
    with hung(out, "straggler", 3) as (_, at):
        lines = lines_of(status(out))
    assert f'rank 0, thread 0: in load "a"  [2Jb @{at["region"]}' in lines
    assert any(line.startswith("rank 1, thread 0: polling in MPI_Test @hangs.c") for line in lines)
    assert "    rank 1 waits for a message from rank 0, tag 5, on MPI_COMM_WORLD" in lines
    assert "    rank 2 waits for a message from any rank, tag 5, on MPI_COMM_WORLD" in lines
    assert not any("cycle" in line for line in lines)


def test_a_wait_that_has_often_gone_well_names_its_last_requests(out):
    with hung(out, "rounds", 1):
        lines = lines_of(status(out))
    assert [line for line in lines if "waits for" in line] == [
        f"    rank 0 waits for a message from rank 0, tag {tag}, on MPI_COMM_WORLD"
        for tag in (9, 109)]


def test_a_detached_task_that_is_never_fulfilled(out):
    with hung(out, "detached", 2, facts=4) as (_, at):
        lines = lines_of(status(out))
        assert "running" in jobs.from_another_node(out, "status", out).stdout
    assert f"ranks 0-1, thread 0: in !$omp taskwait @{at['stuck']}" in lines
    assert any(re.match(r"ranks 0-1, threads 1-3: in !\$omp .*barrier", line) for line in lines)
    assert re.fullmatch(f"ranks 0-1: 2 detached tasks .*{at['task']} never fulfilled", lines[-1])


def test_a_finished_job_and_a_crashed_one(out, counts):
    harness.run([*jobs.launcher(out), jobs.victim(), counts, 1, "-"])
    assert status(out) == "rank 0: finished\n"
    harness.run([*jobs.launcher(out), jobs.victim(), counts, 1, "kill"], status=-9)
    assert re.search(r"^rank 0: it was ended by signal 9.*1: in !\$omp parallel @victim.c",
                     status(out), re.DOTALL)


@pytest.mark.parametrize("name, cause", [("absent", "No such file"), (".", "holds no trace")])
def test_a_wrong_directory_is_named(tmp_path, name, cause):
    message = harness.weft("status", tmp_path / name, status=1).stderr
    assert str(tmp_path / name) in message and cause in message


def test_a_job_that_has_recorded_nothing_yet(out):
    with jobs.Job([*jobs.launcher(out), "sh", "-c", "echo; read line"]) as job:
        job.read_line()
        assert "has not used MPI or OpenMP yet" in harness.weft("status", out, status=1).stderr

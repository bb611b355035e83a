"""Runs into one directory neither mix nor destroy each other, under any launcher."""
import contextlib
import sys

import pytest

import harness
import jobs


def run(out, counts, rounds, ranks=None):
    counts.unlink(missing_ok=True)
    return harness.run([*jobs.launcher(out, ranks=ranks), jobs.victim(mpi=bool(ranks)), counts,
                        rounds, "-"])


def test_the_older_trace_is_moved_aside_with_its_converted_files(out, counts):
    run(out, counts, 1, ranks=3)
    for converter in ("paraver", "perfetto"):
        harness.weft(converter, out)
    before = jobs.visible(out)
    assert run(out, counts, 2, ranks=2).stderr == (
        f"weft: the earlier trace is now in {out}/earlier-1\n")
    assert jobs.visible(out) == ["earlier-1", "rank-0", "rank-1"]
    assert jobs.visible(out / "earlier-1") == before
    run(out, counts, 3)
    assert jobs.traced(out / "earlier-1") == jobs.all_steps(1, ranks=3)
    assert jobs.traced(out / "earlier-2") == jobs.all_steps(2, ranks=2)
    assert jobs.traced(out) == jobs.all_steps(3)


def test_the_users_files_stay_where_they_are(out, counts):
    run(out, counts, 1)
    harness.weft("paraver", out)
    own = [out / name for name in ("notes", "rank-0/notes", "rank-7/data", "paraver/mine.cfg",
                                   "journals/2020-thesis.1/draft", "trace.pftrace", "earlier-2/x")]
    for path in own:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("mine")
    for rounds in (2, 3):
        run(out, counts, rounds)
        assert jobs.traced(out) == jobs.all_steps(rounds)
    assert all(path.read_text() == "mine" for path in own)
    assert jobs.visible(out / "earlier-2") == ["x"]
    assert jobs.traced(out / "earlier-1") == jobs.all_steps(1)
    assert jobs.traced(out / "earlier-3") == jobs.all_steps(2)


def test_a_copied_trace_is_moved_aside_too(out, counts, tmp_path):
    run(tmp_path / "first", counts, 1)
    out.mkdir()
    (tmp_path / "first" / "rank-0").rename(out / "rank-0")
    run(out, counts, 2)
    [earlier] = out.glob("earlier-*")
    assert (jobs.traced(earlier), jobs.traced(out)) == (jobs.all_steps(1), jobs.all_steps(2))


def test_a_killed_jobs_journal_is_moved_aside(out, counts, tmp_path):
    jobs.killed_job(out, tmp_path / "killed")
    run(out, counts, 2)
    assert jobs.traced(out) == jobs.all_steps(2)
    assert jobs.traced(out / "earlier-1") == jobs.counted(tmp_path / "killed")


@pytest.mark.parametrize("older_ends_first", [False, True])
def test_overlapping_jobs(out, tmp_path, older_ends_first):
    def start(rounds):
        job = jobs.Job([*jobs.launcher(out, ranks=2), jobs.victim(mpi=True), tmp_path / str(rounds),
                        rounds, "wait", 5])
        jobs.await_steps(tmp_path / str(rounds), ranks=2)
        return job

    with start(60) as older, start(3) as newer:
        first, last = (older, newer) if older_ends_first else (newer, older)
        assert first.finish() == 0
        harness.weft("merge", out)
        assert last.finish() == 0
    assert older.errors == "" and "earlier-1" in newer.errors
    assert jobs.traced(out) == jobs.all_steps(3, ranks=2)
    assert jobs.traced(out / "earlier-1") == jobs.all_steps(60, ranks=2)


def slurm(rank, ranks, job=7):
    return {"SLURM_JOB_ID": job, "SLURM_STEP_ID": 0, "SLURM_PROCID": rank,
            "SLURM_STEP_NUM_TASKS": ranks}


def launch_ranks(environments, command, **options):
    """Starts all at once, as srun does. Returns what they said."""
    with contextlib.ExitStack() as stack:
        ranks = [stack.enter_context(jobs.Job(command(env), {k: str(v) for k, v in env.items()},
                                              **options)) for env in environments]
        assert [rank.finish() for rank in ranks] == [0] * len(ranks)
    return "".join(rank.errors for rank in ranks)


def churn(steps):
    return [harness.program("robustness/programs/churn.c", openmp=False), 4, steps]


def test_64_ranks_of_two_jobs_start_at_once(out):
    for jobs_at_once in ([1], [2, 3]):
        said = launch_ranks([slurm(rank, 64, job) for rank in range(64) for job in jobs_at_once],
                            lambda env: [*jobs.launcher(out), *churn(env["SLURM_JOB_ID"])])
    assert 1 <= said.count("weft:") == said.count("the earlier trace is now in") <= 2
    found = [jobs.traced(directory) for directory in (out / "earlier-1", out / "earlier-2", out)]
    expected = [dict.fromkeys(range(64), [steps] * 4) for steps in (1, 2, 3)]
    assert found in (expected, [expected[0], expected[2], expected[1]])


@pytest.mark.parametrize("restart", [{}, {"SLURM_RESTART_COUNT": 1}])
def test_a_requeued_job(out, restart):
    launch_ranks([slurm(rank, 4) for rank in range(4)], lambda _: [*jobs.launcher(out), *churn(1)])
    said = launch_ranks([slurm(rank, 4) | restart for rank in range(4)],
                        lambda _: [*jobs.launcher(out), *churn(2)])
    assert said.count("weft:") == 1
    assert jobs.traced(out / "earlier-1") == dict.fromkeys(range(4), [1] * 4)
    assert jobs.traced(out) == dict.fromkeys(range(4), [2] * 4)


def test_mpirun_inside_slurm_is_one_job_on_all_nodes(out):
    open_mpi_5 = {"OMPI_COMM_WORLD_SIZE": 2, "PMIX_NAMESPACE": "prterun-n1-99@1", "SLURM_JOB_ID": 7}
    launch_ranks([open_mpi_5 | {"OMPI_COMM_WORLD_RANK": 0},
                  open_mpi_5 | {"OMPI_COMM_WORLD_RANK": 1} | slurm(0, 1)],
                 lambda _: [*jobs.launcher(out), *churn(1)])
    assert jobs.visible(out) == ["rank-0", "rank-1"]


def test_hydras_proxies_tell_jobs_apart(out):
    """Each rank is the child of a stand-in for a proxy, with its arguments and its socket."""
    proxy = ("import os, socket, subprocess, sys; ours, theirs = socket.socketpair();"
             "os.environ['PMI_FD'] = str(theirs.fileno());"
             "sys.exit(subprocess.call(sys.argv[5:], pass_fds=[theirs.fileno()]))")
    for port, rank in ((4000, 0), (4001, 1), (4001, 0), (4000, 1)):
        harness.run([sys.executable, "-c", proxy, "--control-port", f"n1:{port}", "--proxy-id",
                     rank, *jobs.launcher(out), *churn(port - 3999)],
                    env={"PMI_RANK": str(rank), "PMI_SIZE": "2"})
    assert jobs.traced(out / "earlier-1") == {0: [1] * 4, 1: [1] * 4}
    assert jobs.traced(out) == {0: [2] * 4, 1: [2] * 4}


def test_each_job_gets_a_new_directory_named_after_its_program(tmp_path, counts):
    other = tmp_path / "other"
    other.symlink_to(jobs.victim(mpi=True))
    for _ in range(2):
        first, second = (["-n", 2, harness.WEFT, "run", program, counts, 1, "-"]
                         for program in (jobs.victim(mpi=True), other))
        result = harness.run([*harness.MPIRUN, *first, ":", *second], cwd=tmp_path)
        counts.unlink()
        name = result.stderr.removeprefix("weft: the trace goes to ").rstrip()
        assert name.startswith(("victim-trace-", "other-trace-"))
        assert jobs.traced(tmp_path / name) == jobs.all_steps(1, ranks=4)
    assert len(list(tmp_path.iterdir())) == 3

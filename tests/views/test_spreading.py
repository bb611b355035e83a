"""The converters give the same bytes on one core, on all, and under mpirun."""
import os
import shutil

import pytest

import prv
from generated import generate
from harness import MPIRUN, WEFT, program, run, weft


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    directory = tmp_path_factory.mktemp("job")
    generate(directory, ranks=20, threads=4, steps=100, ranks_per_host=5)
    return directory


def contents(folder):
    return {path.relative_to(folder): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", [
    ("paraver", "--views", "thread,cpu,breakdown"), ("paraver", "--gzip"), ("perfetto",)])
def test_the_same_bytes(job, tmp_path, command):
    one_core = {min(os.sched_getaffinity(0))}
    weft(*command, job, "-o", tmp_path / "one/out",
         preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    alone = weft(*command, job, "-o", tmp_path / "all/out")
    spread = run([*MPIRUN, "-n", 3, WEFT, *command, job, "-o", tmp_path / "mpi/out"])
    assert (spread.stdout, spread.stderr) == (alone.stdout.replace("/all/", "/mpi/"), "")
    assert contents(tmp_path / "one") == contents(tmp_path / "all") == contents(tmp_path / "mpi")
    assert sum(map(len, contents(tmp_path / "one").values())) > 1_000_000


def test_merging_under_mpirun(job):
    weft("merge", job)
    alone = contents(job / "merged")
    shutil.rmtree(job / "merged")
    run([*MPIRUN, "-n", 3, WEFT, "merge", job])
    spread = contents(job / "merged")
    # libotf2 gives each anchor file a random id.
    assert [name.name for name in alone | spread if alone[name] != spread[name]] == ["traces.otf2"]


def test_sealing_a_killed_job_under_mpirun(tmp_path):
    doomed = program("views/programs/doomed.c", mpi=True)
    run([*MPIRUN, "-n", 4, WEFT, "run", "-o", tmp_path, doomed], status=None)
    assert any(tmp_path.glob("journals/*/*.journal"))
    run([*MPIRUN, "-n", 3, WEFT, "paraver", tmp_path])
    assert [message[:4] for message in prv.Trace(tmp_path / "paraver/trace.prv").messages()] == [
        (rank, (rank + 1) % 4, 4, 5) for rank in range(4)]


def test_a_workers_failure_is_reported_once(tmp_path):
    generate(tmp_path, ranks=40, threads=4, steps=1)
    os.truncate(tmp_path / "rank-20/traces/20.evt", 30)
    failed = run([*MPIRUN, "-n", 3, WEFT, "merge", tmp_path], status=1)
    assert failed.stderr.count("rank-20/traces/20.evt is cut short") == 1


def test_weft_itself_needs_no_mpi():
    assert "libmpi" not in run(["ldd", WEFT]).stdout

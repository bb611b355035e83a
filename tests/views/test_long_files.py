"""A long .prv file is written while the archive is still being read, and a .prv.gz file afterwards.
Both must hold the same records."""
import gzip
import re

import pytest

import harness


@pytest.fixture(scope="module")
def long_run():
    return harness.program("views/programs/long_run.c", mpi=True, openmp=False)


def records(content):
    return content[content.index(b"\n"):]


@pytest.mark.parametrize("rounds, launcher", [
    pytest.param((50, 50, 0), [], id="nothing is late"),
    pytest.param((0, 99, 0), [], id="a line spans the file"),
    pytest.param((20, 70, 0), [*harness.MPIRUN, "-n", 2], id="a line is late, under mpirun"),
    pytest.param((70, 70, 60), [], id="a state holds up the writing"),
    pytest.param((50, 50, 0, "thread"), [], id="a thread has exited")])
def test_early_writing_changes_no_record(tmp_path, long_run, rounds, launcher):
    harness.trace(tmp_path, long_run, *rounds, ranks=1, check=None)
    harness.run([*launcher, harness.WEFT, "paraver", tmp_path])
    plain = (tmp_path / "paraver/trace.prv").read_bytes()
    harness.weft("paraver", tmp_path, "--gzip")
    packed = gzip.decompress((tmp_path / "paraver/trace.prv.gz").read_bytes())

    assert records(plain) == records(packed)
    assert len(re.findall(rb"\n3:[^\n]*:4:77\n", plain)) == 1
    if "thread" in rounds:
        spans = re.findall(rb"\n1:\d+:1:1:2:(\d+):(\d+):", plain)
        assert all(before[1] == after[0] for before, after in zip(spans, spans[1:]))
        assert int(spans[-1][1]) == int(re.search(rb":(\d+)_ns", plain)[1])
    padded, bare = (re.search(rb":(\d+)_ns", content)[1] for content in (plain, packed))
    assert padded == bare.zfill(20) != bare

"""The sealer encodes events itself. libotf2 says what is right."""
import re

import pytest

import harness


def write_twice(directory, seed, events):
    harness.run([harness.BUILD / "tests/write_twice", directory, seed, events])


@pytest.mark.parametrize("seed", range(8))
def test_a_chunk_has_the_bytes_that_libotf2_writes(tmp_path, seed):
    write_twice(tmp_path, seed, 4000)
    assert (tmp_path / "traces/1.evt").read_bytes() == (tmp_path / "traces/0.evt").read_bytes()


def test_libotf2_reads_the_same_events_from_many_chunks(tmp_path):
    write_twice(tmp_path, 8, 100_000)
    theirs, ours = (harness.run(["otf2-print", "-L", location, tmp_path / "traces.otf2"]).stdout
                    for location in (0, 1))
    assert len(re.findall(r"^[A-Z_0-9]+ +1 +\d+", ours, re.MULTILINE)) == 100_001
    assert re.sub(r"^([A-Z_0-9]+ +)1 ", r"\g<1>0 ", ours, flags=re.MULTILINE) == theirs

"""A journal that cannot be decoded gives an error that names it, and stays where it is."""
import os
import struct

import pytest

import harness
import jobs


@pytest.fixture
def journal(out, counts):
    jobs.killed_job(out, counts, 60)
    [path] = jobs.journals(out)
    return path


def replace_with_pipe(path):
    path.unlink()
    os.mkfifo(path)


DAMAGE = {
    "empty": (lambda path: os.truncate(path, 0), "truncated"),
    "header alone": (lambda path: os.truncate(path, jobs.BLOCK), "truncated"),
    "last block gone": (lambda path: os.truncate(path, path.stat().st_size - jobs.BLOCK),
                        "truncated"),
    "last byte gone": (lambda path: os.truncate(path, path.stat().st_size - 1), "truncated"),
    "another file": (lambda path: path.write_text("text\n" * 999), "not a weft journal"),
    "newer format": (lambda path: jobs.patch(path, 8, "<I", 9), "format 9, and this weft reads"),
    "too many ranks": (lambda path: jobs.patch(path, 56, "<I", 1 << 30), "at most 1048576 ranks"),
    "changed record": (lambda path: jobs.patch(path, path.stat().st_size - 999, "<Q", 0x5eed),
                       "damaged"),
    "changed block": (lambda path: jobs.patch(path, 2 * jobs.BLOCK, "<I", 1), "damaged"),
    "named pipe": (replace_with_pipe, "seek"),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage(out, journal, damage):
    spoil, cause = DAMAGE[damage]
    spoil(journal)
    for command in ("check", "status"):
        message = harness.weft(command, out, status=1).stderr
        assert str(journal) in message and cause in message
    assert journal.exists() and jobs.visible(out) == ["journals"]


def append_to_main_thread(journal, records):
    """Its live block follows the header and that of the definitions."""
    block = 2 * jobs.BLOCK
    (used,) = struct.unpack_from("<I", journal.read_bytes(), block + 12)
    jobs.patch(journal, block + 24 + used, f"{len(records)}s", records)
    jobs.patch(journal, block + 12, "<I", used + len(records))


@pytest.mark.parametrize("inner, status", [(1001, 0), (1000, 1)])
def test_a_fork_may_not_have_the_number_of_an_open_team(out, journal, inner, status):
    fork, primary_begin = 33, 34
    for number in 1000, inner:
        append_to_main_thread(
            journal, struct.pack("<IIHHBIH", fork, number, 1, 0, 0, primary_begin, 1))
    assert ("forks twice" in harness.weft("merge", out, status=status).stderr) == bool(status)


def test_a_lost_launch_file_costs_only_the_topology(out, counts, journal):
    (journal.parent / "launch").unlink()
    assert jobs.traced(out) == jobs.counted(counts)


def test_a_killed_job_can_be_moved_and_converted_later(out, counts, journal, tmp_path):
    assert jobs.traced(out.rename(tmp_path / "moved")) == jobs.counted(counts)

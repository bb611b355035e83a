"""A journal that cannot be decoded gives an error that names it, and stays where it is."""
import os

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


def test_a_lost_launch_file_costs_only_the_topology(out, counts, journal):
    (journal.parent / "launch").unlink()
    assert jobs.traced(out) == jobs.counted(counts)


def test_a_killed_job_can_be_moved_and_converted_later(out, counts, journal, tmp_path):
    assert jobs.traced(out.rename(tmp_path / "moved")) == jobs.counted(counts)

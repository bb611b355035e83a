"""When weft is in trouble it says so once and keeps what it has, and the program never knows."""
import os
import subprocess
from pathlib import Path

import pytest

import harness
import jobs

ROUNDS = 400
MEBIBYTE = 1 << 20


@pytest.fixture
def small_disk(tmp_path):
    """A folder with room for 12 MiB, and the words that must precede a command for that. Where
    nothing can be mounted, a limit on the size of files stands in."""
    folder = tmp_path / "disk"
    folder.mkdir()
    if not jobs.namespaces():
        yield folder, ["prlimit", f"--fsize={3 * MEBIBYTE}"]
        return
    script = 'mount -t tmpfs -o size=12m none "$1" && echo && read line'
    with jobs.Job([*jobs.namespaces(), "--mount", "sh", "-c", script, "sh", folder]) as holder:
        assert holder.read_line() == "\n"
        yield Path(f"/proc/{holder.process.pid}/root{folder}"), []


@pytest.fixture
def expected(tmp_path):
    return harness.run([jobs.victim(), tmp_path / "untraced", ROUNDS, "fail"], status=42).stdout


def run_into_trouble(before, out, counts, expected, *options, **run_options):
    """Returns the one message."""
    result = harness.run([*before, *jobs.launcher(out, *options), jobs.victim(), counts, ROUNDS,
                          "fail"], status=42, **run_options)
    assert result.stdout == expected
    [message] = result.stderr.splitlines()
    return message


def assert_beginning_is_kept(out):
    assert jobs.visible(out) == ["rank-0"]
    assert all(1000 < steps < ROUNDS * jobs.STEPS_IN_A_ROUND for steps in jobs.traced(out)[0])
    harness.weft("check", out, status=3)


def test_max_size(out, counts, expected):
    assert "--max-size" in run_into_trouble([], out, counts, expected, "--max-size", "1M")
    assert_beginning_is_kept(out)


def test_a_file_size_limit(out, counts, expected):
    assert "file size limit" in run_into_trouble(["prlimit", f"--fsize={3 * MEBIBYTE}"], out,
                                                 counts, expected)
    assert_beginning_is_kept(out)


@pytest.mark.parametrize("kernel, ranks", [("tasks", 1), ("locks", 1), ("puts", 2)])
def test_the_limit_leaves_room_for_the_densest_journals(out, kernel, ranks):
    program = harness.program("benchmark/overhead.c", mpi=True)
    result = harness.run([*harness.MPIRUN, "-n", ranks, "prlimit", f"--fsize={24 * MEBIBYTE}",
                          *jobs.launcher(out), program, kernel, 500_000],
                         env={"OMP_NUM_THREADS": "1"})
    assert result.stderr.count("weft:") == result.stderr.count("file size limit") == ranks
    assert jobs.visible(out) == [f"rank-{rank}" for rank in range(ranks)]


@pytest.mark.parametrize("limit", [2000, 100_000, 200_000])
def test_a_file_size_limit_that_allows_no_journal(out, counts, expected, limit):
    assert "not recording" in run_into_trouble(["prlimit", f"--fsize={limit}"], out, counts,
                                               expected)


def quota_for(name):
    mock = harness.program("robustness/programs/quota.c", "-shared", "-fPIC", openmp=False)
    return {"LD_PRELOAD": str(mock), "QUOTA_FOR": name}


def test_a_quota_while_recording(out, counts, expected):
    assert "quota" in run_into_trouble([], out, counts, expected, env=quota_for(jobs.victim().name))
    assert_beginning_is_kept(out)


def test_a_quota_while_sealing_loses_nothing(out, counts, expected):
    message = run_into_trouble([], out, counts, expected, env=quota_for("weft"))
    assert "quota" in message and "the journal stays" in message
    assert jobs.traced(out) == jobs.all_steps(ROUNDS)


def test_recording_stops_while_the_archive_still_fits(small_disk, counts, expected):
    folder, before = small_disk
    assert "recording stops" in run_into_trouble(before, folder / "t", counts, expected)
    assert_beginning_is_kept(folder / "t")


def test_ranks_share_the_room(small_disk, counts):
    folder, before = small_disk
    result = harness.run([*harness.MPIRUN, "-n", 3, "env", *(before and ["WEFT_MAX_SIZE=1M"]),
                          *jobs.launcher(folder / "t"), jobs.victim(mpi=True), counts, ROUNDS, "-"])
    assert result.stderr.count("weft:") == result.stderr.count("recording stops") == 3
    assert jobs.visible(folder / "t") == ["rank-0", "rank-1", "rank-2"]
    harness.weft("check", folder / "t", status=3)


def test_a_full_scratch_disk(small_disk, out, counts, tmp_path):
    folder, before = small_disk
    result = harness.run([*before, *jobs.launcher(out, "--scratch", folder), jobs.victim(), counts,
                          4 * ROUNDS, "-"])
    assert result.stderr.count("weft:") == result.stderr.count("recording stops") == 1
    assert harness.report(out)["tasks"]["completed"] > 1000


def fill(folder, before):
    """As another job might."""
    subprocess.run([*before, "dd", "if=/dev/zero", f"of={folder}/filler", "bs=64K"],
                   capture_output=True)


def test_a_disk_that_another_job_fills(small_disk, counts, expected):
    folder, before = small_disk
    out = folder / "t"
    with jobs.Job([*before, *jobs.launcher(out), jobs.victim(), counts, ROUNDS, "fail", 2]) as job:
        jobs.await_steps(counts, 2000)
        fill(folder, before)
        assert job.finish() == 42
    assert job.output == expected and job.errors.count("recording stops") == 1
    (folder / "filler").unlink()
    assert all(steps >= 2000 for steps in jobs.traced(out)[0])
    harness.weft("check", out, status=3)


def test_a_disk_that_is_full_from_the_start(small_disk, counts, expected):
    folder, before = small_disk
    fill(folder, before)
    run_into_trouble(before, folder / "t", counts, expected)


def test_a_directory_that_cannot_be_written(out, counts, expected):
    out.mkdir(0o555)
    mortal = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    message = run_into_trouble(mortal, out, counts, expected)
    assert "not recording" in message and f"{out}: Permission denied" in message


@pytest.mark.parametrize("limit", range(4, 12))
def test_few_descriptors(out, counts, limit):
    result = harness.run(["prlimit", f"--nofile={limit}", *jobs.launcher(out), jobs.victim(),
                          counts, 20, "fail"], status=42)
    assert jobs.counted(counts) == jobs.all_steps(20)
    if "not recording" not in result.stderr:
        assert jobs.traced(out) == jobs.all_steps(20)


def test_a_program_that_takes_every_descriptor(out):
    command = [jobs.unruly(), "exhaust"]
    result = harness.run([*jobs.launcher(out), *command])
    assert result.stdout == harness.run(command).stdout
    assert result.stderr.count("weft:") == result.stderr.count("Too many open files") == 1
    assert jobs.traced(out)[0][0] >= harness.facts(result.stdout)["steps"][0] // 4


def test_a_warning_into_a_closed_pipe_does_not_kill(out, counts):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*jobs.launcher(out, "--max-size", "1M"), jobs.victim(), counts, ROUNDS, "fail"]
    assert subprocess.call([str(word) for word in command], env=harness.ENVIRONMENT,
                           stdout=subprocess.DEVNULL, stderr=writing) == 42
    os.close(writing)
    assert_beginning_is_kept(out)

"""`weft paraver` on made-up jobs, whose every time is known."""
import collections
import gzip
import os
import resource
import shutil
import signal
import subprocess
import time

import pytest

import generated
import prv
from generated import STEP, generate, loop_time
from harness import WEFT, weft

RANKS, THREADS, STEPS = 4, 3, 5
LOOP, TASK = "!$omp for @made_up.c:15", "!$omp task @made_up.c:17"
ALL_VIEWS = ("--views", "thread,cpu,breakdown")


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    directory = tmp_path_factory.mktemp("job")
    generate(directory, RANKS, THREADS, STEPS)
    assert weft("paraver", directory, *ALL_VIEWS).stderr == ""
    return directory


@pytest.fixture(scope="module")
def threads(job):
    return prv.Trace(job / "paraver/trace.prv")


def total_loop_time():
    return sum(loop_time(rank, thread, step) for rank in range(RANKS)
               for thread in range(THREADS) for step in range(STEPS))


def test_rows_and_communicators(threads):
    assert threads.duration == (STEPS + 1) * STEP
    assert threads.row_names == {(rank, thread): f"rank {rank} thread {thread}"
                                 for rank in range(RANKS) for thread in range(THREADS)}
    assert list(threads.communicators.values()) == [list(range(RANKS))]


def test_messages_have_their_sizes_tags_and_times(threads):
    assert threads.messages() == generated.messages(RANKS, STEPS)
    for line in threads.tagged(7):
        assert line.logically_received == line.sent - 300  # where MPI_Irecv began


def test_mpi_has_extraes_numbers_and_states(threads):
    main = (1, 0)
    assert threads.events[main, 50000001][:6] == [
        (STEP, 4), (STEP + 200, 0), (STEP + 300, 3), (STEP + 700, 0),
        (STEP + 72_000, 6), (STEP + 75_000, 0)]
    assert threads.events[main, 50000002][:2] == [(STEP + 76_000, 10), (STEP + 84_000, 0)]
    states = threads.time_in_states([main])
    assert [states[name] // STEPS for name in (
        "Immediate Receive", "Immediate Send", "Wait/WaitAll", "Group Communication")] == [
        200, 400, 3000, 8000]
    assert threads.values(50100001) == [8 * RANKS] * RANKS * STEPS
    assert set(threads.values(50100004)) == {"MPI_COMM_WORLD"}
    assert set(threads.values(70000001)) == {"solve"}
    assert set(threads.values(80000001)) == {f"{line} (made_up.c)" for line in range(10, 14)}


def test_the_three_channels(threads):
    assert threads.time_in(prv.LABEL) == {
        LOOP: total_loop_time(), TASK: RANKS * THREADS * STEPS * 2 * 10_000}
    subsystems = threads.time_in(prv.SUBSYSTEM)
    assert subsystems["Work distribution: static chunk"] == total_loop_time()
    assert subsystems["Task: running"] == RANKS * THREADS * STEPS * 2 * 10_000
    for rank, thread in threads.rows:
        assert [(end - begin, task) for begin, end, task in
                threads.intervals((rank, thread), prv.TASK)] == [
            (10_000, thread << 32 | generation) for generation in range(1, 2 * STEPS + 1)]


def test_openmp_has_extraes_types(threads):
    members = RANKS * THREADS * STEPS
    assert threads.values(60000001) == ["Region"] * RANKS * STEPS
    assert threads.values(60000018) == ["!$omp parallel @made_up.c:14"] * members
    assert threads.values(60000023) == [TASK] * 2 * members
    assert threads.values(60000124) == ["17 (made_up.c)"] * 2 * members
    assert threads.time_in(60000002) == {"Loop": total_loop_time()}


def test_lines_lead_from_creation_and_from_predecessor_to_a_tasks_start(threads):
    for tag, lengths in ((prv.CREATION, {600, 10_700}), (prv.DEPENDENCE, {300})):
        lines = threads.tagged(tag)
        assert len(lines) == RANKS * THREADS * STEPS * len(lengths)
        assert {line.received - line.sent for line in lines} == lengths
        assert all(threads.value_at(line.receiver, prv.TASK, line.received) for line in lines)


def test_each_cpu_shows_its_thread(job, threads):
    cpus = prv.Trace(job / "paraver/cpu.prv")
    assert list(cpus.row_names.values()) == [f"host-0 CPU {cpu}" for cpu in range(RANKS * THREADS)]
    for cpu, thread in zip(cpus.rows, threads.rows, strict=True):
        assert set(cpus.time_in(2, [cpu])) == {threads.row_names[thread]}
        for channel in (prv.LABEL, prv.TASK):
            assert cpus.intervals(cpu, channel) == threads.intervals(thread, channel)
    assert cpus.time_in(25)["MPI_Allreduce"] == RANKS * STEPS * 8000


def test_the_breakdown_is_sorted_and_keeps_each_activitys_time(job):
    view = prv.Trace(job / "paraver/breakdown.prv")
    for instant in {when for events in view.events.values() for when, _ in events}:
        column = [view.value_at(row, prv.ACTIVITY, instant) for row in view.rows]
        assert column == sorted(column)
    times = view.time_in(prv.ACTIVITY)
    assert (times[LOOP], times[TASK], times["MPI_Waitall"]) == (
        total_loop_time(), RANKS * THREADS * STEPS * 20_000, RANKS * STEPS * 3000)


def test_a_selection_is_a_consistent_piece_of_the_whole(job, threads, tmp_path):
    begin, end = 2 * STEP + 10_000, 4 * STEP + 50_000
    weft("paraver", job, *ALL_VIEWS, "-o", tmp_path, "--from", f"{begin}ns", "--to", f"{end}ns",
         "--ranks", "1-2")
    piece = prv.Trace(tmp_path / "trace.prv")
    assert (piece.duration, piece.row_names[0, 0]) == (end - begin, "rank 1 thread 0")
    assert piece.messages() == [(0, 1, 1002, 7, 3 * STEP + 300 - begin, 3 * STEP + 75_000 - begin)]
    for task, thread in piece.rows:
        assert piece.intervals((task, thread), prv.REGION) == [
            (max(since, begin) - begin, min(until, end) - begin, name)
            for since, until, name in threads.intervals((task + 1, thread), prv.REGION)
            if until > begin and since < end]
    for view in ("cpu", "breakdown"):
        assert prv.Trace(tmp_path / f"{view}.prv").duration == end - begin


def test_hosts_with_other_clocks_line_up(tmp_path):
    generate(tmp_path, ranks=4, steps=2, ranks_per_host=2)
    weft("paraver", tmp_path)
    trace = prv.Trace(tmp_path / "paraver/trace.prv")
    assert (trace.node_names, trace.tasks) == (
        ["host-0", "host-1"], [(2, 1), (2, 1), (2, 2), (2, 2)])
    for found, planned in zip(trace.messages(), generated.messages(4, 2), strict=True):
        assert found == pytest.approx(planned, abs=1)


def test_only_configurations_whose_events_occur_are_shipped(job):
    names = {path.stem for path in (job / "paraver").glob("*.cfg")}
    assert {"thread-mpi", "profile-label", "cpu-thread", "breakdown"} <= names
    assert not names & {"thread-device", "thread-user-region"}


def test_lines_can_be_left_out(job, tmp_path):
    weft("paraver", job, "-o", tmp_path, "--lines", "dependences")
    assert {line.tag for line in prv.Trace(tmp_path / "trace.prv").lines} == {prv.DEPENDENCE}


def test_a_long_trace_is_sorted_whole_and_the_same_in_gzip(tmp_path):
    generate(tmp_path, ranks=2, threads=2, steps=1500)
    weft("paraver", tmp_path)
    plain = (tmp_path / "paraver/trace.prv").read_bytes()
    weft("paraver", tmp_path, "--gzip")
    assert not (tmp_path / "paraver/trace.prv").exists()
    assert gzip.decompress((tmp_path / "paraver/trace.prv.gz").read_bytes()) == plain
    trace = prv.Trace(tmp_path / "paraver/trace.prv.gz")
    assert trace.messages() == generated.messages(2, 1500)
    assert collections.Counter(line.tag for line in trace.lines)[prv.CREATION] == 8 * 1500


def test_too_many_rows_are_refused(tmp_path):
    generate(tmp_path, ranks=1, threads=2, steps=1, ranks_per_host=32768)
    assert "--ranks" in weft("paraver", tmp_path, "--views", "cpu", status=1).stderr
    assert not (tmp_path / "paraver").exists()


def test_a_missing_rank_is_named_and_the_rest_converts(tmp_path):
    generate(tmp_path, ranks=3, steps=2)
    shutil.rmtree(tmp_path / "rank-1")
    assert "rank 1" in weft("paraver", tmp_path, *ALL_VIEWS).stderr
    assert [message[2:] for message in prv.Trace(tmp_path / "paraver/trace.prv").messages()] == [
        message[2:] for message in generated.messages(3, 2) if message[0] == 2]


def test_views_of_another_selection_go_and_users_files_stay(job, tmp_path):
    weft("paraver", job, "-o", tmp_path, "--views", "cpu")
    weft("paraver", job, "-o", tmp_path)
    assert (tmp_path / "cpu.prv").exists()
    (tmp_path / "thread-mpi.cfg").write_text("mine")
    weft("paraver", job, "-o", tmp_path, "--ranks", "0")
    assert not (tmp_path / "cpu.prv").exists()
    assert (tmp_path / "thread-mpi.cfg").read_text() == "mine"
    (tmp_path / "cpu.prv").write_text("mine")
    assert "cpu.prv" in weft("paraver", job, "-o", tmp_path, *ALL_VIEWS, status=1).stderr
    assert (tmp_path / "cpu.prv").read_text() == "mine"


def has_content(path):
    try:
        return path.stat().st_size > 0
    except FileNotFoundError:
        return False


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))


@pytest.mark.parametrize("command", ["paraver", "perfetto"])
def test_a_failed_write_leaves_nothing(job, tmp_path, command):
    failed = weft(command, job, "-o", tmp_path / "out", status=1, preexec_fn=limit_file_size)
    assert f"{tmp_path}/out" in failed.stderr and "too large" in failed.stderr
    assert [name for _, _, names in os.walk(tmp_path) for name in names] == []


def test_a_failed_write_of_waiting_records_stops_the_conversion(tmp_path):
    generate(tmp_path, ranks=2, threads=2, steps=30_000)
    weft("merge", tmp_path)
    assert "too large" in weft("paraver", tmp_path, status=1, preexec_fn=limit_file_size).stderr
    assert os.listdir(tmp_path / "paraver") == []


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_conversion_leaves_no_part_and_the_next_one_finishes(tmp_path, ending):
    generate(tmp_path, ranks=2, threads=2, steps=5000)
    folder = tmp_path / "paraver"
    with subprocess.Popen([WEFT, "paraver", tmp_path, "--gzip"]) as process:
        while process.poll() is None and not any(map(has_content, folder.glob(".*/new"))):
            time.sleep(0.001)
        process.send_signal(ending)
    left = {path.name: path.read_bytes() for path in folder.glob("*.gz")}
    assert ending == signal.SIGKILL or not any(folder.glob(".*.gz.*/new"))
    weft("paraver", tmp_path, "--gzip")
    assert left in ({}, {"trace.prv.gz": (folder / "trace.prv.gz").read_bytes()})
    assert not any(folder.glob(".*.gz.*/new"))


def test_a_mistyped_choice_lists_the_valid_ones(job):
    assert "thread, cpu, breakdown" in weft("paraver", job, "--views", "cpus", status=2).stderr
    assert "messages, creations" in weft("paraver", job, "--lines", "all", status=2).stderr

"""`weft perfetto` on made-up jobs, whose every time is known."""
import gzip

import pytest

import generated
import pftrace
from generated import STEP, generate, loop_time
from harness import weft

RANKS, THREADS, STEPS = 3, 2, 4


def track(rank, thread):
    return f"MPI Rank {rank} on host-0", f"thread {thread}"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    directory = tmp_path_factory.mktemp("job")
    generate(directory, RANKS, THREADS, STEPS)
    assert weft("perfetto", directory).stdout == f"{directory}/trace.pftrace\n"
    return directory


@pytest.fixture(scope="module")
def trace(job):
    return pftrace.Trace(job / "trace.pftrace")


def test_each_thread_has_a_track_with_its_slices(trace):
    assert sorted((each.track, each.end - each.begin, each.place)
                  for each in trace.named("!$omp for")) == sorted(
        (track(rank, thread), loop_time(rank, thread, step), ("made_up.c", 15))
        for rank in range(RANKS) for thread in range(THREADS) for step in range(STEPS))


def test_slices_carry_their_task_and_bytes(trace):
    assert [each.arguments for each in trace.named("!$omp task") if each.track == track(2, 1)] == [
        {"task": 1 << 32 | generation} for generation in range(1, 2 * STEPS + 1)]
    assert [each.arguments["bytes"] for each in trace.named("MPI_Allreduce")] == (
        [8 * RANKS] * RANKS * STEPS)


def test_flows_for_messages_and_dependences(trace):
    assert sorted((source.track, target.track, source.arguments["bytes"], target.arguments["tag"],
                   source.begin, target.begin)
                  for source, target in trace.flows_named("Message")) == [
        (track(sender, 0), track(receiver, 0), *rest)
        for sender, receiver, *rest in generated.messages(RANKS, STEPS)]
    assert [target.begin - source.begin for source, target in trace.flows_named("Dependence")] == (
        [300] * RANKS * THREADS * STEPS)


def test_a_selection_cuts_slices_and_keeps_their_times(job, trace, tmp_path):
    begin, end = STEP + 10_000, 3 * STEP + 10_000
    weft("perfetto", job, "-o", tmp_path / "piece", "--from", f"{begin}ns", "--to", f"{end}ns",
         "--ranks", "1")
    assert sorted((each.track, each.begin, each.end)
                  for each in pftrace.Trace(tmp_path / "piece").named("!$omp for")) == sorted(
        (each.track, max(each.begin, begin), min(each.end, end))
        for each in trace.named("!$omp for")
        if each.track[0] == track(1, 0)[0] and each.begin < end)


def test_gzip_holds_the_same_bytes(job):
    weft("perfetto", job, "--gzip")
    assert gzip.decompress((job / "trace.pftrace.gz").read_bytes()) == (
        job / "trace.pftrace").read_bytes()

"""The hybrid examples, end to end."""
import collections

import pytest

import archive
import harness

STEPS, RANKS, BLOCKS, ROW_BYTES = 5, 3, 8, 2048 * 8


@pytest.fixture(scope="module", params=["clang", "gcc"])
def stencil(request, tmp_path_factory):
    directory = tmp_path_factory.mktemp("stencil") / "trace"
    binary = harness.program(harness.ROOT / "examples/stencil.c", "-O2", "-lm",
                             compiler=request.param, mpi=True)
    traced = harness.trace(directory, binary, STEPS, ranks=RANKS)
    untraced = harness.run([*harness.MPIRUN, "-n", RANKS, binary, STEPS])
    assert (traced.stdout, traced.stderr) == (untraced.stdout, untraced.stderr)
    return directory


def summary(recorded):
    """For each rank, how often each thing happened."""
    counts = collections.defaultdict(collections.Counter)
    for event in recorded.events:
        count = counts[event.rank]
        if event.kind == "MpiIsend":
            count["send", event.receiver, event.msg_tag, event.msg_length] += 1
        elif event.kind == "MpiIrecv":
            count["receive", event.sender, event.msg_tag, event.msg_length] += 1
        elif event.kind == "MpiCollectiveEnd" and event.stack[-1].name == "MPI_Allreduce":
            count["allreduce", event.size_sent] += 1
        elif event.kind in ("ThreadFork", "ThreadTeamBegin", "ThreadTaskComplete"):
            count[event.kind] += 1
        elif event.kind == "Enter" and event.region.name == "MPI_Waitall":
            count["waits in", event.region.description, event.task is not None] += 1
    return counts


def expected_for(rank):
    count = {"ThreadFork": STEPS + 1, "ThreadTeamBegin": 2 * (STEPS + 1),
             "ThreadTaskComplete": STEPS * (BLOCKS + 1), ("allreduce", (RANKS - 1) * 8): STEPS,
             ("waits in", "exchange_halo", True): STEPS}
    for peer, tag in ((rank + 1, 0), (rank - 1, 1)):
        if 0 <= peer < RANKS:
            count["send", peer, tag, ROW_BYTES] = STEPS
            count["receive", peer, 1 - tag, ROW_BYTES] = STEPS
    return count


def test_each_rank_and_the_merged_archive_hold_exactly_the_stencils_work(stencil):
    expected = {rank: expected_for(rank) for rank in range(RANKS)}
    for rank in range(RANKS):
        assert summary(archive.rank(stencil, rank)) == {rank: expected[rank]}
    assert summary(archive.merged(stencil)) == expected


def test_every_message_arrives_after_it_was_sent(stencil):
    in_flight = collections.Counter()
    for event in archive.merged(stencil).of_kind("MpiIsend", "MpiIrecv"):
        if event.kind == "MpiIsend":
            in_flight[event.rank, event.receiver] += 1
        else:
            in_flight[event.sender, event.rank] -= 1
            assert in_flight[event.sender, event.rank] >= 0
    assert set(in_flight.values()) == {0}


def test_the_report_counts_the_stencils_work(stencil):
    report = harness.report(stencil)
    messages = 2 * (RANKS - 1) * STEPS
    assert (report["complete"], report["ranks"], report["threads"]) == (True, RANKS, 2 * RANKS)
    assert [report["messages"][key] for key in ("matched", "unmatched", "bytes")] == [
        messages, 0, messages * ROW_BYTES]
    assert report["teams"]["parallel_regions"] == RANKS * (STEPS + 1)
    assert report["tasks"]["completed"] == RANKS * STEPS * (BLOCKS + 1)
    assert report["tasks"]["dependences"] == RANKS * STEPS * 2


def test_detached_tasks_complete_when_their_requests_do(tmp_path):
    binary = harness.program(harness.ROOT / "examples/detach.c", mpi=True)
    output = harness.trace(tmp_path, binary, ranks=2).stdout
    assert f"rank 0 received 8 parts that add up to {2 * 8 << 16}" in output
    recorded = archive.merged(tmp_path)
    completions = {(event.rank, event.request_id): event
                   for event in recorded.of_kind("MpiIrecv", "MpiIsendComplete")}
    starts = recorded.of_kind("MpiIrecvRequest", "MpiIsend")
    assert len(starts) == 2 * 16
    for start in starts:
        task, completion = recorded.tasks[start.task], completions[start.rank, start.request_id]
        assert completion.thread == task.moments["fulfilled"].thread != start.thread
        assert completion.time <= task.moments["fulfilled"].time <= task.moments["completed"].time
    assert harness.report(tmp_path)["messages"]["matched"] == 16

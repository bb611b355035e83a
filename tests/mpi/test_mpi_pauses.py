"""Pauses and --exclude. The pairing here follows docs/trace-format.md, not weft's reader."""
import collections

import pytest

import archive
import harness


def queues(trace):
    """For each channel, the sizes sent and received in posting order; None where unrecorded."""
    sends, receives = collections.defaultdict(list), collections.defaultdict(list)
    postings, slots = [], {}
    for event in trace.events:
        name = event.parameter.name if event.kind == "ParameterUnsignedInt" else None
        marks = event.attributes
        if event.kind in ("MpiSend", "MpiIsend"):
            sends[event.communicator, event.rank, event.receiver, event.msg_tag].append(
                event.msg_length)
        elif name == "weft::skipped_sends":
            sends[marks["weft::comm"], event.rank, marks["weft::peer"],
                  marks["weft::tag"]] += [None] * event.value
        elif event.kind == "MpiIrecvRequest":
            postings.append(slots.setdefault((event.rank, event.request_id), []))
        elif event.kind in ("MpiRecv", "MpiIrecv") or name == "weft::skipped_receives":
            found = (((marks["weft::comm"], marks["weft::peer"], event.rank, marks["weft::tag"]),
                      [None] * event.value) if name else
                     ((event.communicator, event.sender, event.rank, event.msg_tag),
                      [event.msg_length]))
            request = marks.get("weft::request", getattr(event.record, "request_id", None))
            if request is None:
                postings.append(found)
            else:
                slots[event.rank, request] += found
    for channel, sizes in postings:
        receives[channel] += sizes
    return sends, receives


@pytest.mark.parametrize("seed", range(3))
def test_ranks_that_pause_at_different_times_keep_their_pairing(record, seed):
    run = record("pauses.c", "at_random", seed, ranks=3)
    sent, received = set(run.facts["sent"]), set(run.facts["received"])
    assert sent - received and received - sent and sent & received
    sends, receives = queues(run.archive)
    assert sends.keys() == receives.keys()
    pairs = [pair for channel in sends
             for pair in zip(sends[channel], receives[channel], strict=True)]
    assert {pair for pair in pairs if any(pair)} == {
        (size if size in sent else None, size if size in received else None)
        for size in sent | received}
    messages = harness.report(run.directory)["messages"]
    assert (messages["matched"], messages["unmatched"]) == (len(sent & received), 0)

    # The Nth collective on a communicator is the same one on every rank.
    counts, sizes = collections.Counter(), collections.defaultdict(set)
    for event in run.archive.events:
        if event.kind == "MpiCollectiveEnd" and event.communicator.name != "MPI_COMM_SELF":
            counts[event.rank, event.communicator] += 1
            sizes[event.communicator, counts[event.rank, event.communicator]].add(
                (event.collective_op.value, event.size_received))
        elif event.kind.startswith("Parameter") and event.parameter.name.endswith("collectives"):
            counts[event.rank, event.attributes["weft::comm"]] += event.value
    assert all(len(seen) == 1 for seen in sizes.values())


def test_a_long_pause_takes_no_room(record):
    run = record("pauses.c", "for_long", 50000, ranks=1, options=["--max-size", "1M"])
    assert len(run.archive.events) < 40
    assert [[event.value for event in run.archive.parameters(f"skipped_{what}")]
            for what in ("sends", "receives", "collectives")] == [[50000]] * 3


def test_a_run_can_start_paused(record):
    trace = record("pauses.c", "resumed", options=["--paused"]).archive
    assert collections.Counter(span.region.name for span in trace.spans) == {
        "MPI_Init_thread": 2, "MPI_Bcast": 4, "MPI_Finalize": 2}


def test_mpi_can_be_left_out(record):
    run = record("pauses.c", "resumed", options=["--exclude", "mpi"])
    assert not run.archive.spans and harness.report(run.directory)["ranks"] == 2
    anchor = harness.run(["otf2-print", "-I", run.directory / "merged" / "traces.otf2"]).stdout
    assert "OTF2::MPI_COMMUNICATION_COMPLETE Property value false" in " ".join(anchor.split())


def test_fortran_can_pause(tmp_path):
    binary = harness.program("mpi/programs/pauses.f90", compiler="gcc", mpi=True, openmp=False)
    harness.trace(tmp_path, binary, ranks=1)
    trace = archive.rank(tmp_path)
    assert len(trace.named("MPI_Barrier")) == 1
    assert [event.value for event in trace.parameters("skipped_collectives")] == [1]

"""Fast polling loops, of which weft times only a sample."""
import pytest

from implementation import OPEN_MPI

SPINNING = {"OMPI_MCA_mpi_yield_when_idle": "0"}
CLOCK_TOLERANCE = 300
SAMPLING_ERROR = 0.3


def runs_of_polls(run):
    return [span for span in run.archive.spans if "weft::polls" in span.enter.attributes]


def test_every_poll_is_counted_and_every_find_has_its_message(record):
    run = record("polls.c", "finds", 200, env=SPINNING)
    assert sum(span.enter.attributes["weft::polls"]
               for span in runs_of_polls(run)) == run.fact("polls")
    assert [(event.sender, event.msg_tag, event.msg_length)
            for event in run.archive.of_kind("MpiIrecv")] == [(0, i, i) for i in range(200)]


@pytest.mark.parametrize("computation", [0, 3_000, 10_000, 30_000, 100_000, 5_000_000])
def test_computation_between_bursts_stays_the_programs_own(record, computation):
    run = record("polls.c", "bursts", computation, ranks=1, env=SPINNING)
    (span,) = runs_of_polls(run)
    inside = span.enter.attributes["weft::poll_time"]
    # The program's figure includes its loop and the wrapper.
    assert 0.2 < inside / run.fact("polling") < 1 + SAMPLING_ERROR


@pytest.mark.skipif(not OPEN_MPI, reason="only Open MPI lets a program slow down its progress")
@pytest.mark.parametrize("slow", [35_000, 200_000])
def test_a_few_slow_polls_among_many_fast_ones_count_as_mpi(record, slow):
    run = record("polls.c", "some_slow", slow, ranks=1, env=SPINNING)
    (span,) = runs_of_polls(run)
    assert span.enter.attributes["weft::poll_time"] > (1 - SAMPLING_ERROR) * run.fact("slow")


def test_a_loop_that_gives_up_delays_no_later_event(record):
    run = record("polls.c", "gives_up", 500, ranks=1, env=SPINNING)
    assert [span.enter.attributes["weft::polls"] for span in runs_of_polls(run)] == list(
        range(200, 700))
    for send, sent in zip(run.archive.named("MPI_Send"), run.facts["sent"], strict=True):
        assert send.leave.time < sent + CLOCK_TOLERANCE

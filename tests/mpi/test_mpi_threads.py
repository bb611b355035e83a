"""MPI_THREAD_MULTIPLE."""
import harness


def posted(trace):
    return {(event.rank, event.request_id): event
            for event in trace.of_kind("MpiIrecvRequest", "MpiIsend")}


def test_a_request_completes_on_another_thread(record):
    trace = record("threads.c", "handed_over", openmp=True).archive

    def number(event):
        return [member._ref >> 32 for member in event.team.group.members].index(event.thread)

    assert sorted((event.rank, number(posted(trace)[event.rank, event.request_id]), number(event),
                   event.msg_tag, event.msg_length) for event in trace.of_kind("MpiIrecv")) == [
        (rank, tag, (tag - 1) % 3, tag, 4 * tag + 4) for rank in range(2) for tag in range(3)]


def test_reused_handles_are_told_apart(record):
    run = record("threads.c", "reused_handles", ranks=1, openmp=True)
    requests = posted(run.archive)
    ends = run.archive.of_kind("MpiIrecv", "MpiIsendComplete")
    assert len(ends) == len(requests) == 2 * run.fact("messages")
    assert all(requests[0, end.request_id].thread == end.thread for end in ends)
    assert all(end.msg_length == 4 * end.msg_tag + 4 for end in run.archive.of_kind("MpiIrecv"))
    assert harness.report(run.directory)["messages"]["matched"] == run.fact("messages")


def test_requests_that_share_a_handle_end_on_their_own_threads(record):
    trace = record("threads.c", "shared_handles", openmp=True).archive
    ends = trace.of_kind("MpiIsendComplete")
    assert len(ends) == 4
    assert all(posted(trace)[end.rank, end.request_id].thread == end.thread for end in ends)


def test_a_call_is_in_the_task_that_made_it(record):
    trace = record("threads.c", "in_tasks", openmp=True).archive
    for name, label in [("MPI_Irecv", "post"), ("MPI_Send", "post"), ("MPI_Wait", "complete")]:
        assert [trace.tasks[span.enter.task].label for span in trace.named(name)] == [label] * 2

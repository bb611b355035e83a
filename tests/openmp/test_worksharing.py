"""Loops, blocks, barriers and locks."""
import collections

import pytest

import archive
import harness

ITERATIONS = 23


def iterations_by_chunk(trace, line=None):
    """Pairs each chunk with the iterations that the program then ran in it."""
    chunks, current = [], {}
    for event in trace.events:
        if not event.stack or line not in (None, event.stack[-1].begin_line_number):
            continue
        if event.kind == "ParameterUnsignedInt" and event.parameter.name == "weft::chunk":
            current[event.thread] = []
            chunks.append((event, current[event.thread]))
        elif event.kind == "Metric":
            current[event.thread].append(event.values[0])
    return [(event, ran) for event, ran in chunks
            if archive.construct(event.stack[-1]) == "!$omp for"]


def assert_chunks_are_what_ran(chunks):
    for chunk, ran in chunks:
        assert ran == list(range(chunk.value, chunk.value + chunk.attributes["weft::iterations"]))
    assert sum(len(ran) for _, ran in chunks) == ITERATIONS


# GCC computes static schedules inline, which leaves no call to see.
@pytest.mark.parametrize("compiler, loop, schedule", [
    ("clang", "static", "static"), ("clang", "cut", "static"),
    *((compiler, kind, kind) for compiler in ("clang", "gcc") for kind in ("dynamic", "guided"))])
def test_a_loop_has_its_schedule_and_chunks(record, compiler, loop, schedule):
    run = record("work.c", "loops", compiler=compiler)
    spans = run.at("!$omp for", loop)
    assert sorted(span.enter.thread for span in spans) == [0, 1, 2]
    assert f"schedule({schedule})" in spans[0].region.canonical_name
    assert_chunks_are_what_ran(iterations_by_chunk(run.archive, spans[0].region.begin_line_number))


def test_static_chunks_of_any_size(record):
    chunks, told = collections.defaultdict(list), collections.defaultdict(list)
    for event in record("work.c", "sizes").archive.events:
        if event.kind == "ParameterUnsignedInt" and event.parameter.name == "weft::chunk":
            chunks[event.thread] += [event.value, event.attributes["weft::iterations"]]
        elif event.kind == "Metric":
            told[event.thread].append(event.values[0])
    assert chunks == told and sorted(map(len, told.values())) == [6, 12, 12]


def test_distribute(record):
    run = record("work.c", "distribute")
    assert len(run.archive.named("!$omp distribute")) == 2
    assert_chunks_are_what_ran(iterations_by_chunk(run.archive))


def test_blocks_hold_what_ran_in_them(record, compiler):
    run = record("work.c", "blocks", compiler=compiler)
    inside = collections.defaultdict(set)
    for told in run.archive.of_kind("Metric"):
        inside[told.metric.members[0].name].add(archive.construct(told.stack[-1]))
    shows_masked = compiler == "clang"  # GCC tests the thread number inline
    assert inside == {"single": {"!$omp single sblock"}, "section": {"!$omp sections"},
                      "masked": {"!$omp masked" if shows_masked else "!$omp parallel"},
                      "ordered": {"!$omp ordered sblock"}}
    assert len(run.at("!$omp single", "single")) == len(run.at("!$omp sections", "sections")) == 3
    assert len(run.at("!$omp ordered", "ordered")) == ITERATIONS
    assert len(run.at("!$omp masked", "masked")) == shows_masked
    barriers = run.at("!$omp barrier", "barrier")
    assert len(barriers) == 3 and all(run.fact("late") < span.leave.time for span in barriers)
    assert run.fact("sum") == sum(range(ITERATIONS))


def test_a_reduction_that_the_runtime_performs_is_a_region(record):
    run = record("work.c", "blocks", env={"KMP_FORCE_REDUCTION": "critical"})
    assert len(run.archive.named("!$omp reduction")) == 3


def test_a_cancelled_loop_ends(record, compiler):
    run = record("work.c", "cancelled_loop", compiler=compiler)
    assert [[archive.construct(region) for region in told.stack]
            for told in run.archive.of_kind("Metric")] == [["!$omp parallel"]] * 2
    assert run.archive.named("!$omp cancel")


def test_waiting_for_a_lock_is_apart_from_holding_it(record, compiler):
    run = record("work.c", "contention", compiler=compiler)
    holder, waiter = run.at("omp_set_lock", "set")
    assert holder.leave.time < waiter.enter.time < run.fact("lock held") < waiter.leave.time
    assert run.fact("tested") == 0 and not run.archive.named("omp_test_lock")

    held = run.fact("critical held")
    holding = [span for span in run.at("!$omp critical sblock", "critical")
               if span.enter.time < held < span.leave.time]
    inside = [span for span in run.at("!$omp critical", "critical")
              if span.enter.time < held < span.leave.time]
    assert [span.enter.thread for span in holding] == [0] and len(inside) == 2


def test_locks_change_hands_in_the_order_that_the_program_saw(record, compiler):
    run = record("work.c", "many_locks", compiler=compiler)
    holders, latest = collections.defaultdict(list), {}
    for event in run.archive.of_kind("ThreadAcquireLock", "ThreadReleaseLock", "Metric"):
        if event.kind == "Metric":
            assert event.values[0] == latest[event.thread].acquisition_order
        elif event.kind == "ThreadAcquireLock":
            holders[event.lock_id].append(event.thread)
            latest[event.thread] = event
            assert len(set(holders[event.lock_id])) == 1
        else:
            assert holders[event.lock_id].pop() == event.thread
    assert len(run.archive.of_kind("ThreadReleaseLock")) == 3 * run.fact("count")
    assert len(holders) == 2


@pytest.mark.parametrize("library", ["libomp.so.5", "libgomp.so.1"])
def test_an_atomic_that_takes_a_lock(record, library):
    # GCC emits the call, and either runtime serves it.
    runtime = harness.library("clang-19", library)
    run = record("work.c", "atomic", compiler="gcc", flags=[runtime])
    assert len(run.archive.named("!$omp atomic sblock")) == run.fact("total")

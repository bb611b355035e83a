"""What is particular to libgomp. tests/openmp holds what all runtimes show alike."""
import collections
import re

import pytest

import archive
import harness

ENVIRONMENT = {"OMP_CANCELLATION": "true", "OMP_MAX_ACTIVE_LEVELS": "2"}


@pytest.fixture(params=["gcc", "gcc-12"])
def build(request):
    return lambda source: harness.program(f"gomp/programs/{source}", compiler=request.param)


def record(directory, binary, *arguments, env=ENVIRONMENT, **options):
    result = harness.trace(directory, binary, *arguments, env=env, **options)
    return harness.facts(result.stdout), archive.rank(directory)


def untraced(binary, *arguments):
    return harness.facts(harness.run([binary, *arguments], env=ENVIRONMENT).stdout)


@pytest.mark.parametrize("scene", ["constructors", "reductions", "bounds", "events", "discards"])
def test_tasks_compute_the_same_and_each_is_recorded(tmp_path, build, scene):
    facts, trace = record(tmp_path, build("task_data.cpp"), scene)
    assert facts == untraced(build("task_data.cpp"), scene)
    started = [task for task in trace.tasks.values() if "started" in task.moments]
    discarded = [task for task in trace.tasks.values()
                 if task.moments.keys() == {"cancelled", "completed"}]
    assert [len(started)] == facts["ran"]
    assert [len(discarded)] == facts.get("discarded", [0])
    assert len(trace.tasks) == len(started) + len(discarded)


def test_a_long_taskloop_needs_no_more_stack(tmp_path, build):
    result = harness.trace(tmp_path, build("task_data.cpp"), "long_taskloop")
    facts = harness.facts(result.stdout)
    assert facts == untraced(build("task_data.cpp"), "long_taskloop")
    printed = harness.run(["otf2-print", tmp_path / "rank-0" / "traces.otf2"]).stdout
    assert [printed.count("THREAD_TASK_COMPLETE")] == facts["ran"]


def test_each_kind_of_loop_has_its_schedule_and_chunks(tmp_path, build):
    facts, trace = record(tmp_path, build("loops.c"))
    expected, told = collections.defaultdict(list), collections.defaultdict(list)
    for chunk in trace.parameters("chunk"):
        schedule = re.search(r"schedule\((\w+)\)", chunk.stack[-1].canonical_name)[1]
        expected[chunk.thread] += [(schedule, chunk.value + i)
                                   for i in range(chunk.attributes["weft::iterations"])]
    for value in trace.of_kind("Metric"):
        told[value.thread].append((value.metric.members[0].name, value.values[0]))
    assert told == expected
    assert sum(map(len, told.values())) == sum(facts["loops"]) * facts["iterations"][0]
    assert len(trace.named("!$omp for")) == 2 * sum(facts["loops"])


def test_tasks_run_inside_the_join_barrier(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "join_barrier")
    barriers = {span.enter.thread: span for span in trace.named("!$omp implicit barrier")}
    tasks = trace.named("!$omp task")
    assert len(tasks) == len(facts["task"])
    for task in tasks:
        barrier = barriers[task.enter.thread]
        assert barrier.enter.time <= task.enter.time <= task.leave.time <= barrier.leave.time


def test_copyprivate_is_a_wait_for_the_others(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "copyprivate")
    assert facts["value"] == [42] * 3
    (block,) = trace.named("!$omp single sblock")
    assert block.enter.time < facts["in block"][0] < block.leave.time
    waits = [span for span in trace.spans if "(runtime)" in span.region.canonical_name]
    assert sorted(span.enter.thread for span in waits) == [0, 1, 2]
    assert all(span.leave.time >= block.leave.time for span in waits)


def test_the_waits_of_an_undeferred_task_show(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "undeferred_waits")
    first, second = sorted(trace.tasks.values(), key=lambda task: task.id)
    assert second.predecessors == {first.id} and second.flags & archive.UNDEFERRED
    before, *after = trace.named("!$omp taskwait")
    assert facts["predecessor ends"][0] < before.leave.time <= second.moments["started"].time
    # Without a wait, the event was fulfilled before the body ended.
    assert len(after) == ("detached" in second.moments)
    assert all(facts["unfulfilled"][0] < span.leave.time < facts["goes on"][0] for span in after)


def test_depend_objects_and_the_long_form_of_the_list(tmp_path, build):
    _, trace = record(tmp_path, build("constructs.c"), "depend_objects")
    graph = {label: {trace.tasks[other].label for other in task.predecessors}
             for label, task in trace.labelled().items()}
    assert graph == {"write": set(), "read 1": {"write"}, "read 2": {"write"},
                     "exclude 1": {"read 1", "read 2"}, "exclude 2": {"read 1", "read 2"},
                     "free": set(), "last": {"exclude 1", "exclude 2"}}


def test_target_regions_and_leagues_on_the_host(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "targets", env={})
    assert facts == untraced(build("constructs.c"), "targets") == {"sum": [1003], "teams": [4] * 4}
    waited, deferred, successor = sorted(trace.tasks.values(), key=lambda task: task.id)
    assert (waited.flags, deferred.flags) == (archive.TARGET | archive.UNDEFERRED, archive.TARGET)
    assert successor.predecessors == {deferred.id}
    forks = [("weft::league" in fork.attributes, fork.number_of_requested_threads)
             for fork in trace.of_kind("ThreadFork")]
    assert forks == [(True, 3), *[(False, 2)] * 3, (True, 4)]
    assert [len(trace.named(f"!$omp target{kind}"))
            for kind in ("", " enter data", " update", " exit data")] == [2, 1, 1, 1]


def test_a_target_that_may_be_discarded_is_a_region_without_a_task(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "targets")
    assert facts == untraced(build("constructs.c"), "targets")
    assert len(trace.named("!$omp target")) == 2
    assert sum(bool(task.flags & archive.TARGET) for task in trace.tasks.values()) == 1


def test_nested_teams_with_threads_of_their_own(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "short_lived_threads")
    inner = [begin for begin in trace.of_kind("ThreadTeamBegin") if begin.thread_team.parent]
    assert len(inner) == len(facts["member"])
    assert {len(begin.thread_team.group.members) for begin in inner} == {3}


def test_single_nowait_ends_at_the_next_barrier_and_no_region_with_it(tmp_path, build):
    _, trace = record(tmp_path, build("constructs.c"), "single_nowait")
    assert sorted((told.metric.members[0].name, [archive.construct(each) for each in told.stack])
                  for told in trace.of_kind("Metric")) == [
        *[("after", ["!$omp parallel", "phase"])] * 2,
        ("in block", ["!$omp parallel", "!$omp single", "!$omp single sblock"])]


def test_taskyield_is_recorded_on_request(tmp_path, build):
    facts, trace = record(tmp_path / "a", build("constructs.c"), "yields",
                          options=["--detail", "runtime"])
    assert len(trace.named("!$omp taskyield")) == len(facts["yield"])
    assert not record(tmp_path / "b", build("constructs.c"), "yields")[1].named("!$omp taskyield")


def test_regions_as_old_compilers_start_them(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.c"), "old_region")
    assert len(trace.named("!$omp parallel")) == len(trace.named("!$omp for")) == 3
    assert sorted(facts["member"]) == [0, 1, 2]
    assert sorted(chunk.value for chunk in trace.parameters("chunk")) == sorted(facts["chunk"])


def test_fortran(tmp_path, build):
    facts, trace = record(tmp_path, build("constructs.f90"))
    assert facts == untraced(build("constructs.f90")) == {"total": [142], "depth": [2]}
    counts = collections.Counter(archive.construct(span.region) for span in trace.spans)
    assert {name: count for name, count in counts.items() if name.startswith("omp_")} == {
        "omp_set_lock": 10, "omp_test_lock": 1, "omp_unset_lock": 11,
        "omp_set_nest_lock": 1, "omp_test_nest_lock": 1, "omp_unset_nest_lock": 2}
    assert counts["!$omp critical sblock"] == 2
    assert sorted(chunk.value for chunk in trace.parameters("chunk")) == [0, 2, 4, 6, 8]
    first, second = sorted(trace.tasks.values(), key=lambda task: task.id)
    assert "fulfilled" in first.moments and second.predecessors == {first.id}
    assert {span.region.source_file.rpartition("/")[2] for span in trace.spans} == {
        "constructs.f90"}


def test_a_taskwait_that_does_not_wait_is_an_empty_task(tmp_path):
    binary = harness.program("gomp/programs/taskwait_nowait.c", compiler="gcc")
    facts, trace = record(tmp_path, binary)
    assert facts == untraced(binary) == {"read": [7]}
    writer, link, reader = sorted(trace.tasks.values(), key=lambda task: task.id)
    assert (link.predecessors, reader.predecessors) == ({writer.id}, {link.id})

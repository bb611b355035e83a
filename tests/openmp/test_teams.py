"""Parallel regions, leagues and their members."""
import collections

import pytest

import archive


def assert_members_know_their_numbers(trace):
    told = trace.of_kind("Metric")
    assert told
    for event in told:
        assert event.team.group.members[int(event.values[0])]._ref >> 32 == event.thread


def test_teams_have_the_sizes_and_numbers_that_the_program_saw(record, compiler):
    run = record("teams.c", "sizes", compiler=compiler)
    sizes = run.facts["size"]
    assert [e.number_of_requested_threads for e in run.archive.of_kind("ThreadFork")] == sizes
    assert [len(e.thread_team.group.members) for e in run.archive.of_kind("ThreadTeamBegin")
            if e.thread == 0] == sizes
    assert len(run.at("!$omp parallel", "region")) == sum(sizes)
    assert len(run.archive.of_kind("ThreadJoin")) == len(sizes)
    assert_members_know_their_numbers(run.archive)
    report = run.report()
    assert report["teams"]["parallel_regions"] == len(sizes)
    assert (report["ranks"], report["complete"]) == (1, True)
    assert report["threads"] == len(run.facts["new thread"])


def test_a_worker_is_known_by_its_thread_number(record, compiler):
    told = record("teams.c", "wide", compiler=compiler).archive.of_kind("Metric")
    assert sorted((event.thread, event.values[0]) for event in told) == [(n, n) for n in range(24)]


def test_nested_and_serialized_regions_name_their_outer_teams(record, compiler):
    run = record("teams.c", "nested", compiler=compiler)
    innermost = run.at("!$omp parallel", "serialized")
    assert len(innermost) == len(run.facts["innermost level"]) == 6
    assert len(run.at("!$omp parallel", "inner")) == 6
    for span in innermost:
        team = span.enter.team
        assert [len(each.group.members) for each in (team, team.parent, team.parent.parent)] == [
            1, 3, 2]
    assert_members_know_their_numbers(run.archive)
    assert run.report()["teams"]["parallel_regions"] == 1 + 2 + 6


@pytest.mark.parametrize("scene", ["league_of_one", "league_of_three"])
def test_a_league_is_no_parallel_region_and_hides_the_runtimes_own(record, compiler, scene):
    run = record("teams.c", scene, compiler=compiler)
    teams = len(set(run.facts["team"]))
    forks = run.archive.of_kind("ThreadFork")
    assert ["weft::league" in fork.attributes for fork in forks] == [True] + [False] * teams
    assert forks[0].number_of_requested_threads == teams
    # libgomp runs the teams in turn on one thread.
    members = teams if compiler == "clang" else 1
    assert len(run.at("!$omp teams", "league")) == members
    assert (len(run.at("!$omp parallel", "inside")) == len(run.archive.named("!$omp parallel"))
            == len(run.facts["team"]))
    for told in run.archive.of_kind("Metric"):
        league = told.team.parent.group.members
        assert len(league) == members
        assert league[int(told.values[0]) % members] is told.team.group.members[0]
    counts = run.report()["teams"]
    assert (counts["leagues"], counts["parallel_regions"]) == (1, teams)


def test_several_pthreads_each_run_openmp(record, compiler):
    run = record("teams.c", "pthreads", compiler=compiler)
    forks = collections.Counter(event.thread for event in run.archive.of_kind("ThreadFork"))
    assert list(forks.values()) == [20] * 6 and sum(forks.values()) == len(run.facts["regions"])
    kinds = run.archive.location_properties("weft::kind")
    assert {kinds[0, thread] for thread in forks} == {"pthread"}
    assert len(run.archive.tasks) == len(run.facts["task"])
    assert_members_know_their_numbers(run.archive)


def test_a_worker_is_in_no_barrier_during_serial_code(record, compiler):
    run = record("teams.c", "serial_gap", compiler=compiler)
    barriers = run.archive.named("!$omp implicit barrier")
    assert len(barriers) == 6
    for instant in run.facts["serial"]:
        assert [archive.construct(span.region) for span in run.archive.spans
                if span.enter.time < instant < span.leave.time] == []


@pytest.mark.parametrize("clock", ["auto", "system"])
def test_both_clocks_give_the_times_that_the_program_read(record, clock):
    run = record("teams.c", "serial_gap", options=["--clock", clock])
    first_join, last_join = run.archive.of_kind("ThreadJoin")
    first, last = run.facts["serial"]
    nap = 2_000_000
    assert first_join.time + nap <= first <= run.archive.of_kind("ThreadFork")[1].time - nap
    assert last_join.time + nap <= last <= run.archive.of_kind("ProgramEnd")[0].time - nap

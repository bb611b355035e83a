"""`weft merge` on made-up rank archives, read back with python3-otf2 and otf2-print."""
import os
import resource
import shutil
import subprocess
import time

import otf2
import pytest

import generated
from generated import generate
from harness import WEFT, report, run, weft


def merged_anchor(directory):
    return directory / "merged" / "traces.otf2"


def events_of(anchor):
    """Each location's events, as (time, kind, name of the region)."""
    found = {}
    with otf2.reader.open(str(anchor)) as trace:
        for location, event in trace.events:
            region = event.region.name if hasattr(event, "region") else None
            found.setdefault((location.group.name, location.name), []).append(
                (event.time, type(event).__name__, region))
    return found


def test_each_location_keeps_its_events_and_shares_its_file(tmp_path):
    generate(tmp_path, ranks=3)
    assert weft("merge", tmp_path).stdout == f"{merged_anchor(tmp_path)}\n"
    expected = {}
    for rank in range(3):
        expected.update(events_of(tmp_path / f"rank-{rank}" / "traces.otf2"))
        assert (tmp_path / f"rank-{rank}/traces/{rank}.evt").samefile(
            tmp_path / f"merged/traces/{rank}.evt")
    assert events_of(merged_anchor(tmp_path)) == expected


def test_files_of_several_chunks_read_to_the_end(tmp_path):
    events = generate(tmp_path, ranks=2, threads=1, steps=2000)
    weft("merge", tmp_path)
    assert (tmp_path / "merged/traces/0.evt").stat().st_size > 2 * 256 * 1024
    printed = run(["otf2-print", "-Werror", merged_anchor(tmp_path)])
    assert (printed.stderr, len(printed.stdout.splitlines())) == ("", events + 5)


def test_world_is_shared_teams_are_not_and_hosts_are_joined(tmp_path):
    generate(tmp_path, ranks=4, threads=2, ranks_per_host=2)
    weft("merge", tmp_path)
    with otf2.reader.open(str(merged_anchor(tmp_path))) as trace:
        definitions = trace.definitions
        members = [[(each.group.name, each.name) for each in comm.group.members]
                   for comm in definitions.comms]
        assert members == [[(f"MPI Rank {rank}", "Master thread") for rank in range(4)]] + [
            [(f"MPI Rank {rank}", "Master thread"), (f"MPI Rank {rank}", "OMP thread 1")]
            for rank in range(4)]
        assert [(group.name, group.system_tree_parent.name)
                for group in definitions.location_groups] == [
            (f"MPI Rank {rank}", f"host-{rank // 2}") for rank in range(4)]
        assert len(definitions.system_tree_nodes) == 1 + 2 * (1 + 4)


def test_clocks_that_differ_by_hours_and_drift_are_corrected(tmp_path):
    generate(tmp_path, ranks=3, steps=20, ranks_per_host=1)
    weft("merge", tmp_path)
    for (_, thread), events in events_of(merged_anchor(tmp_path)).items():
        sends = [when - generated.START for when, kind, _ in events if kind == "MpiIsend"]
        planned = [sent for *_, sent, _ in generated.messages(1, 20)]
        assert sends == pytest.approx(planned if thread == "Master thread" else [], abs=1)
    with otf2.reader.open(str(merged_anchor(tmp_path))) as trace:
        clock = trace.definitions.clock_properties
        assert (clock.global_offset, clock.trace_length) == (generated.START, 21 * generated.STEP)


def test_a_second_merge_does_nothing_and_a_new_job_is_merged_anew(tmp_path):
    generate(tmp_path, ranks=2, steps=1)
    weft("merge", tmp_path)
    first = merged_anchor(tmp_path).read_bytes()
    weft("merge", tmp_path)
    assert merged_anchor(tmp_path).read_bytes() == first
    for rank in tmp_path.glob("rank-*"):
        shutil.rmtree(rank)
    events = generate(tmp_path, ranks=2, steps=2)
    weft("merge", tmp_path)
    assert sum(map(len, events_of(merged_anchor(tmp_path)).values())) == events


def test_missing_ranks_are_named_and_the_rest_merges(tmp_path):
    generate(tmp_path, ranks=7)
    for rank in (0, 2, 3, 4, 6):
        shutil.rmtree(tmp_path / f"rank-{rank}")
    for _ in range(2):
        assert "ranks 0, 2-4, 6 of 7 are missing" in weft("merge", tmp_path).stderr
    assert run(["otf2-print", "-Werror", "--silent", merged_anchor(tmp_path)]).stderr == ""
    assert {group for group, _ in events_of(merged_anchor(tmp_path))} == {
        "MPI Rank 1", "MPI Rank 5"}


def test_jobs_are_never_mixed(tmp_path):
    generate(tmp_path / "a", ranks=2)
    generate(tmp_path / "b", ranks=2)
    shutil.rmtree(tmp_path / "a/rank-1")
    (tmp_path / "b/rank-1").rename(tmp_path / "a/rank-1")
    assert "come from different jobs" in weft("merge", tmp_path / "a", status=1).stderr
    assert sorted(os.listdir(tmp_path / "a")) == ["rank-0", "rank-1"]


def test_a_rank_in_the_wrong_place_is_refused(tmp_path):
    generate(tmp_path, ranks=2)
    shutil.rmtree(tmp_path / "rank-1")
    shutil.copytree(tmp_path / "rank-0", tmp_path / "rank-1")
    assert "holds a thread of rank 0, not of rank 1" in weft("merge", tmp_path, status=1).stderr


def test_a_missing_empty_or_wrong_directory_is_named(tmp_path):
    assert f"{tmp_path}/absent" in weft("merge", tmp_path / "absent", status=1).stderr
    assert f"{tmp_path} is empty" in weft("merge", tmp_path, status=1).stderr
    (tmp_path / "notes.txt").write_text("mine")
    assert f"{tmp_path} holds no trace" in weft("merge", tmp_path, status=1).stderr


@pytest.mark.parametrize("name", ["traces.otf2", "traces.def", "traces/1.evt"])
def test_a_file_cut_short_is_named(tmp_path, name):
    generate(tmp_path, ranks=2)
    os.truncate(tmp_path / "rank-1" / name, 30)
    assert f"rank-1/{name}" in weft("merge", tmp_path, status=1).stderr
    assert not (tmp_path / "merged").exists()


def test_a_users_file_is_never_removed(tmp_path):
    generate(tmp_path, ranks=2)
    weft("merge", tmp_path)
    (tmp_path / "merged/notes.txt").write_text("mine")
    shutil.rmtree(tmp_path / "rank-1")
    assert "notes.txt" in weft("merge", tmp_path, status=1).stderr
    assert (tmp_path / "merged/notes.txt").read_text() == "mine"


def test_a_selection_passes_check_and_replaces_only_a_selection(tmp_path):
    generate(tmp_path, ranks=3, threads=2, steps=3000)
    for ranks in ("0", "0-2"):
        anchor = weft("merge", tmp_path, "--ranks", ranks, "--from", "250us").stdout.strip()
    weft("check", anchor)
    assert report(anchor)["messages"]["bytes"] == sum(
        size for _, _, size, _, sent, _ in generated.messages(3, 3000) if sent >= 250_000)
    assert "rank-0 must be written anew" in weft(
        "merge", tmp_path, "--to", "1ms", "-o", tmp_path / "rank-0", status=1).stderr
    assert "--from" in weft("merge", tmp_path, "-o", tmp_path / "all", status=2).stderr


def test_a_failed_write_leaves_nothing(tmp_path):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    generate(tmp_path, ranks=32)
    assert "too large" in weft("merge", tmp_path, status=1, preexec_fn=limit_file_size).stderr
    assert all(name.startswith("rank-") for name in os.listdir(tmp_path))


def test_killed_and_simultaneous_merges_leave_one_whole_archive(tmp_path):
    generate(tmp_path, ranks=100, steps=1)
    with subprocess.Popen([WEFT, "merge", tmp_path], stdout=subprocess.DEVNULL) as killed:
        while killed.poll() is None and not any(tmp_path.glob(".weft-draft*/new")):
            time.sleep(0.001)
        killed.kill()
    rivals = [subprocess.Popen([WEFT, "merge", tmp_path], stdout=subprocess.DEVNULL)
              for _ in range(4)]
    assert [rival.wait() for rival in rivals] == [0] * 4
    assert [name for name in os.listdir(tmp_path) if not name.startswith("rank-")] == ["merged"]
    assert run(["otf2-print", "-Werror", "--silent", merged_anchor(tmp_path)]).stderr == ""

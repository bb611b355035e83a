"""The merged archive and the views of real runs."""
import collections

import pytest

import archive
import harness
import pftrace
import prv
import tour
from harness import weft
from tour import BYTES, RANKS, ROUNDS


@pytest.fixture(scope="module")
def traced(tmp_path_factory):
    directory = tmp_path_factory.mktemp("tour") / "trace"
    facts = tour.trace(directory)
    assert weft("paraver", directory, "--views", "thread,cpu,breakdown").stderr == ""
    weft("perfetto", directory)
    return directory, facts


@pytest.fixture(scope="module")
def merged(traced):
    return archive.merged(traced[0])


@pytest.fixture(scope="module")
def paraver(traced):
    return prv.Trace(traced[0] / "paraver/trace.prv")


@pytest.fixture(scope="module")
def perfetto(traced):
    return pftrace.Trace(traced[0] / "trace.pftrace")


def test_what_ranks_hold_together_is_defined_once(merged):
    definitions = merged.definitions
    comms = [(comm.name, [member._ref for member in comm.group.members])
             for comm in definitions.comms if str(comm.group.paradigm).endswith("MPI")]
    world = list(range(RANKS))
    assert sorted(members for _, members in comms) == [[], world, world, world, [0, 2], [1, 3]]
    assert ("copy", world) in comms and ("MPI_COMM_WORLD", world) in comms
    assert len({event.win for event in merged.of_kind("RmaPut") if event.bytes == 8}) == 1
    assert (len(definitions.cart_topologies), len([*definitions.cart_coordinates])) == (1, RANKS)
    assert (len(definitions.io_files), len(definitions.io_handles)) == (1, 2)


def test_processes_come_first_and_devices_name_their_creators(merged):
    groups = list(merged.definitions.location_groups)
    assert [group.name for group in groups[:RANKS]] == [f"MPI Rank {n}" for n in range(RANKS)]
    assert [group.creating_location_group for group in groups[RANKS:]] == groups[:RANKS]
    for copy in merged.of_kind("RmaGet"):
        assert copy.win.comm.group.members[copy.remote].group is groups[copy.rank]


def test_paraver_has_the_archives_messages_and_times(merged, paraver):
    assert [message[:4] for message in paraver.messages()] == tour.messages()
    start = merged.events[0].time
    for kind, column in (("MpiSend", 0), ("MpiRecv", 1)):
        assert sorted((each[column], each[3], each[4 + column]) for each in paraver.messages()) == (
            sorted((event.rank, event.msg_tag, event.time - start)
                   for event in merged.of_kind(kind)))
    assert paraver.time_in(50000001)["MPI_Sendrecv_replace"] == sum(
        span.duration for span in merged.named("MPI_Sendrecv_replace"))


def test_call_sites_and_callers(traced, paraver):
    line = traced[1]["exchange"][0]
    sites = [site for site in paraver.values(80000001) if site.startswith(f"{line} (")]
    assert len(sites) == len(tour.messages()) and sites[0].endswith("tour.c)")
    assert "pass_on" in paraver.values(70000001) and "main" in paraver.values(70000002)


def test_device_rows_and_lines(paraver):
    operations = collections.Counter(paraver.values(60))
    assert set(operations.values()) == {RANKS * ROUNDS} and len(operations) == 5
    assert len(paraver.values(61)) == operations.total()
    copies = paraver.tagged(prv.TRANSFER)
    assert [line.size for line in copies] == [BYTES] * 2 * RANKS * ROUNDS
    streams = {line.receiver for line in paraver.tagged(prv.LAUNCH)}
    assert {row[0] for row in streams} == set(range(RANKS))
    assert all((line.sender in streams) != (line.receiver in streams) for line in copies)


def test_users_names_and_values_stay_text_and_numbers(paraver, perfetto):
    assert paraver.values(60000019) == ["EVENT_TYPE"] * RANKS * ROUNDS
    assert paraver.time_in(prv.LABEL)['pre"pare <b>'] >= RANKS * ROUNDS * 3_000_000
    (kind,) = [kind for kind, name in paraver.type_names.items() if "residual" in name]
    planned = [0.25 - step for step in range(ROUNDS)]
    scale = 10**paraver.precision[kind]
    assert [value / scale for value in paraver.values(kind)] == planned * RANKS
    assert len(perfetto.named("\nEVENT_TYPE\r\n")) == RANKS * ROUNDS
    assert [each.arguments["label"] for each in perfetto.slices if "label" in each.arguments] == (
        ['pre"pare\n<b>'] * RANKS * ROUNDS)
    assert [[value for _, value in points] for (_, name), points in perfetto.counters.items()
            if "residual" in name] == [planned] * RANKS


def test_perfetto_has_devices_counters_and_flows(perfetto):
    assert collections.Counter(flow.source.name for flow in perfetto.flows) == {
        "Message": len(tour.messages()), "Task creation": 3 * RANKS * ROUNDS,
        "Dependence": RANKS * ROUNDS, "Kernel launch": RANKS * ROUNDS,
        "Device transfer": 2 * RANKS * ROUNDS}
    operations = [each for each in perfetto.slices if each.category == "device"]
    assert collections.Counter(each.arguments.get("bytes") or each.arguments["mode"]
                               for each in operations) == {
        BYTES: 4 * RANKS * ROUNDS, "host": RANKS * ROUNDS}
    assert [max(value for _, value in points) for (_, name), points in perfetto.counters.items()
            if "device memory" in name] == [BYTES] * RANKS


def test_any_stretch_of_time_converts_consistently(traced, paraver, tmp_path):
    kernel = paraver.tagged(prv.LAUNCH)[0]
    for begin, end in ((kernel.received + 1, kernel.received + 2), (0, kernel.received + 1),
                       (kernel.received + 1, paraver.duration)):
        options = (traced[0], "--from", f"{begin}ns", "--to", f"{end}ns", "-o")
        weft("paraver", *options, tmp_path, "--views", "thread,cpu,breakdown")
        weft("perfetto", *options, tmp_path / "piece")
        views = [prv.Trace(tmp_path / f"{name}.prv") for name in ("trace", "cpu", "breakdown")]
        assert [view.duration for view in views] == [end - begin] * 3
        assert views[0].value_at(kernel.receiver, 60, max(kernel.received - begin, 0)) == 1
        assert any("mode" in each.arguments for each in pftrace.Trace(tmp_path / "piece").slices)


def test_a_merged_selection_is_a_consistent_archive(traced, merged, paraver, tmp_path):
    start, begin = merged.events[0].time, paraver.tagged(prv.LAUNCH)[0].received + 1
    end = max(line.received for line in paraver.tagged(ROUNDS - 1))
    weft("merge", traced[0], "--from", f"{begin}ns", "--to", f"{end + 1}ns", "--ranks", "1-2", "-o",
         tmp_path / "piece")
    piece = archive.Archive(tmp_path / "piece/traces.otf2")
    assert {event.rank for event in piece.events} == {1, 2}
    assert sorted((span.enter.rank, span.enter.time, span.leave.time)
                  for span in piece.named("\nEVENT_TYPE\r\n")) == sorted(
        (span.enter.rank, max(span.enter.time - start, begin),
         min(span.leave.time - start, end + 1))
        for span in merged.named("\nEVENT_TYPE\r\n")
        if span.enter.rank in (1, 2) and span.leave.time - start > begin)
    tags = [tag for sender, _, _, tag, sent, _ in paraver.messages()
            if sender == 1 and sent >= begin]
    assert [(event.rank, event.receiver, event.msg_tag) for event in piece.of_kind("MpiSend")] == [
        (1, 2, tag) for tag in tags]
    assert [(event.rank, event.sender, event.msg_tag)
            for event in piece.of_kind("MpiRecv", "MpiIrecv")] == [(2, 1, tag) for tag in tags]
    assert len(piece.of_kind("RmaGet", "RmaPut")) == len(piece.of_kind("RmaOpCompleteBlocking")) > 0
    assert [(event.time, event.values[0]) for event in piece.of_kind("Metric")] == [
        (event.time - start, event.values[0]) for event in merged.of_kind("Metric")
        if event.rank in (1, 2) and begin <= event.time - start <= end]


def facts_of(source, directory):
    binary = harness.program(f"views/programs/{source}")
    return harness.facts(harness.trace(directory, binary).stdout)


def test_a_shared_cpu_says_so_and_a_thread_that_moves_is_followed(tmp_path):
    facts = facts_of("places.c", tmp_path)
    weft("paraver", tmp_path, "--views", "cpu,breakdown")
    start = archive.merged(tmp_path).events[0].time
    cpus, breakdown = (prv.Trace(tmp_path / f"paraver/{name}.prv") for name in ("cpu", "breakdown"))
    rows = {int(name.split()[-1]): row for row, name in cpus.row_names.items()}

    def shown(view, row, kind, fact):
        return view.value_names[kind][view.value_at(row, kind, facts[fact][0] - start)]

    first, last, shared = rows[facts["first"][0]], rows[facts["last"][0]], "Several busy threads"
    assert shown(cpus, first, prv.SUBSYSTEM, "together").startswith(shared)
    assert shown(breakdown, breakdown.rows[-1], prv.ACTIVITY, "together").startswith(shared)
    assert {row for row in cpus.rows if shown(cpus, row, 2, "moved") == "rank 0 thread 0"} == {last}


def test_records_that_are_known_late_still_come_in_order(tmp_path):
    (readers,) = facts_of("fan.c", tmp_path)["readers"]
    weft("paraver", tmp_path)
    path = tmp_path / "paraver/trace.prv"
    harness.run(["sh", "-c", 'grep "^[123]:" "$0" | sort --check --stable -t: -k6,6n', path])
    assert int(harness.run(["grep", "-c", f":{prv.DEPENDENCE}$", path]).stdout) == readers

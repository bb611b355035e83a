"""The views of an archive that python3-otf2 wrote, with its own clock and a flaw."""
import otf2
import pytest
from otf2.enums import GroupType, Paradigm

import pftrace
import prv
from harness import weft


@pytest.fixture(scope="module")
def anchor(tmp_path_factory):
    directory = tmp_path_factory.mktemp("foreign") / "archive"
    with otf2.writer.open(str(directory), timer_resolution=1_000_000) as trace:
        define = trace.definitions
        host = define.system_tree_node("elsewhere")
        threads = [define.location("first", group=define.location_group(
            f"P{rank}", system_tree_parent=host)) for rank in range(2)]
        define.group("", group_type=GroupType.COMM_LOCATIONS, paradigm=Paradigm.MPI,
                     members=threads)
        world = define.comm("world", group=define.group(
            "", group_type=GroupType.COMM_GROUP, paradigm=Paradigm.MPI, members=threads))
        work = define.region("work")
        send, unheard = (define.region(name, paradigm=Paradigm.MPI)
                         for name in ("MPI_Send", "MPI_Unheard_of"))
        sender, receiver = map(trace.event_writer_from_location, threads)
        sender.enter(500, work)
        sender.enter(510, send)
        sender.mpi_send(511, 1, world, 3, 64)
        sender.leave(520, send)
        receiver.enter(505, unheard)
        receiver.mpi_recv(530, 0, world, 3, 64)
        receiver.leave(540, unheard)
    return directory / "traces.otf2"


def test_paraver_converts_it_and_names_the_flaw(anchor, tmp_path):
    converted = weft("paraver", anchor, "-o", tmp_path, "--views", "thread,cpu,breakdown")
    assert "'work' is entered and never left" in converted.stderr
    trace = prv.Trace(tmp_path / "trace.prv")
    assert trace.messages() == [(0, 1, 64, 3, 11_000, 30_000)]
    assert trace.time_in(50000001) + trace.time_in(50000003) == {
        "MPI_Send": 10_000, "MPI_Unheard_of": 35_000}
    assert prv.Trace(tmp_path / "cpu.prv").time_in(25) == {
        "MPI_Send": 10_000, "MPI_Unheard_of": 35_000}
    assert prv.Trace(tmp_path / "breakdown.prv").time_in(prv.ACTIVITY)["MPI_Send"] == 10_000


def test_states_of_any_length(tmp_path):
    lengths = [1, 2**32 - 1, 2**32, 2**32 + 5, 10**15]
    with otf2.writer.open(str(tmp_path / "archive"), timer_resolution=10**9) as trace:
        define = trace.definitions
        thread = trace.event_writer_from_location(define.location(
            "only", group=define.location_group(
                "P", system_tree_parent=define.system_tree_node("host"))))
        barrier, now = define.region("MPI_Barrier", paradigm=Paradigm.MPI), 0
        for length in lengths:
            thread.enter(now, barrier)
            thread.leave(now + length, barrier)
            now += length + 3
    weft("paraver", tmp_path / "archive/traces.otf2", "-o", tmp_path)
    assert sorted(prv.Trace(tmp_path / "trace.prv").time_in_states().values()) == [
        3 * (len(lengths) - 1), sum(lengths)]


def test_perfetto_converts_it(anchor, tmp_path):
    weft("perfetto", anchor, "-o", tmp_path / "out")
    trace = pftrace.Trace(tmp_path / "out")
    assert [(each.track, each.begin, each.end) for each in trace.named("MPI_Send")] == [
        (("P0 on elsewhere", "first"), 10_000, 20_000)]
    assert len(trace.named("work")) == len(trace.flows) == 1


@pytest.mark.parametrize("command", ["paraver", "perfetto"])
def test_an_anchor_file_needs_an_output(anchor, command):
    assert "-o" in weft(command, anchor, status=2).stderr

"""Every scene leaves exactly its records, at its own lines, in each of the four bindings."""
import collections
import dataclasses
import re

import pytest

import archive
import harness
import scenes
import script

UNDEFINED = 0xFFFFFFFF
ISSUING = {"MpiIsend", "MpiIrecvRequest", "NonBlockingCollectiveRequest"}
ENDING = {"MpiIsendComplete", "MpiIrecv", "MpiRequestCancelled", "NonBlockingCollectiveComplete"}


def word(value):
    return str(value).rpartition(".")[2]


def world_ranks(group):
    return [member and member._ref & UNDEFINED for member in group.members]


def describe(event):
    """The record in the words of scenes.py."""
    kind = event.kind

    def member(comm, index):
        if index == UNDEFINED:
            return None
        return event.rank if comm.name == "MPI_COMM_SELF" else world_ranks(comm.group)[index]

    if kind in ("MpiSend", "MpiIsend", "MpiRecv", "MpiIrecv"):
        peer = event.receiver if kind.lower().endswith("send") else event.sender
        return (kind, member(event.communicator, peer), event.communicator.name, event.msg_tag,
                event.msg_length)
    if kind in ("MpiCollectiveEnd", "NonBlockingCollectiveComplete"):
        return (kind, word(event.collective_op), event.communicator.name,
                member(event.communicator, event.root), event.size_sent, event.size_received)
    if kind in ("CommCreate", "CommDestroy"):
        return kind, event.communicator.name
    if kind == "RmaCollectiveEnd":
        return kind, word(event.collective_op), event.win.name
    if kind.startswith("Rma") and kind != "RmaCollectiveBegin":
        target = [member(event.win.comm, event.remote)] if hasattr(event.record, "remote") else []
        return (kind, event.win.name, *{
            "RmaPut": lambda: (*target, event.bytes),
            "RmaGet": lambda: (*target, event.bytes),
            "RmaAtomic": lambda: (*target, word(event.type), event.bytes_sent,
                                  event.bytes_received),
            "RmaRequestLock": lambda: (*target, word(event.lock_type)),
            "RmaReleaseLock": lambda: target,
            "RmaGroupSync": lambda: world_ranks(event.group)}.get(kind, tuple)())
    if kind == "IoDeleteFile":
        return kind, event.file.name
    if kind.startswith("Io"):
        return (kind, event.handle.file.name, *{
            "IoCreateHandle": lambda: [word(event.mode)],
            "IoSeek": lambda: (event.offset_request, event.offset_result),
            "IoOperationBegin": lambda: (word(event.mode), bool(event.operation_flags.value & 2),
                                         not event.operation_flags.value & 1, event.bytes_request,
                                         event.attributes.get("Offset")),
            "IoOperationComplete": lambda: [event.bytes_result]}.get(kind, tuple)())
    return (kind,)


@dataclasses.dataclass
class Job:
    directory: object
    ranks: list
    calls: dict  # by rank and line
    archive: archive.Archive
    outputs: list  # untraced and traced


@pytest.fixture(scope="module", params=script.BINDINGS)
def job(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("bindings")
    ranks = [script.Rank(number) for number in range(script.RANKS)]
    for rank in ranks:
        for rank.scene, scene in scenes.SCENES.items():
            scene(rank)
            scenes.barrier(rank)
    in_c = request.param == "c"
    source = folder / ("scenes.c" if in_c else "scenes.f90")
    calls = script.write(source, request.param, ranks)
    flags = [] if in_c else ["-ffree-line-length-none", "-fallow-argument-mismatch"]
    binary = harness.program(source, "-O0", "-w", *flags, compiler="gcc", mpi=True, openmp=False)
    runs = [harness.run([*harness.MPIRUN, "-n", script.RANKS, binary], cwd=folder),
            harness.trace(folder / "trace", binary, ranks=script.RANKS, cwd=folder)]
    return Job(folder / "trace", ranks, calls, archive.merged(folder / "trace"),
               [sorted(run.stdout.splitlines()) for run in runs])


@pytest.fixture(scope="module")
def found(job):
    """For each rank and line, the names of the finished calls and the records inside."""
    names, records = collections.defaultdict(list), collections.defaultdict(list)
    for event in job.archive.events:
        if not event.stack or event.kind.startswith("Parameter") or event.kind == "Leave":
            continue
        place = event.rank, event.stack[-1].begin_line_number
        if event.kind != "Enter":
            records[place].append(describe(event))
        elif "weft::polls" not in event.attributes:
            names[place].append(event.stack[-1].name)
    return names, records


@pytest.mark.parametrize("scene", scenes.SCENES)
def test_scene_leaves_its_records(job, found, scene):
    names, records = found
    local = re.compile(r"MPI_(Type_|Group_|Comm_group|Buffer_attach)")
    calls = {place: call for place, call in job.calls.items() if call.scene == scene}
    assert calls
    for place, call in calls.items():
        expected = [] if local.match(call.name) else [call.name.replace("MPIX", "MPI")]
        assert names[place] == expected, call
        assert collections.Counter(records[place]) == collections.Counter(call.records), call


def test_nothing_else_is_recorded(job, found):
    others = [name for place, names in found[0].items() if place not in job.calls for name in names]
    assert collections.Counter(others) == {"MPI_Init": script.RANKS, "MPI_Finalize": script.RANKS}


def test_results_are_unchanged(job):
    untraced, traced = job.outputs
    assert len(untraced) == script.RANKS and traced == untraced


def test_each_request_ends_once(job):
    issued, ended = ([(event.rank, event.request_id) for event in job.archive.of_kind(*kinds)]
                     for kinds in (ISSUING, ENDING))
    assert len(set(issued)) == len(issued) and sorted(issued) == sorted(ended)


def test_all_members_share_one_definition(job):
    expected = {"MPI_COMM_WORLD": list(range(script.RANKS)), "MPI_COMM_SELF": []}
    for rank in job.ranks:
        expected.update(rank.communicators)
    definitions = job.archive.definitions
    assert sorted((comm.name, world_ranks(comm.group)) for comm in definitions.comms) == sorted(
        expected.items())
    assert sorted(window.name for window in definitions.rma_wins) == [
        "active", "dynamic", "passive", "shared"]
    assert len(definitions.io_handles) == 1


def test_a_grid_has_its_coordinates(job):
    coordinates = {place.rank: list(place.coordinates)
                   for place in job.archive.definitions.cart_coordinates
                   if place.topology.communicator.name == "grid"}
    assert coordinates == {0: [0, 0], 1: [0, 1], 2: [1, 0], 3: [1, 1]}


def test_every_message_is_matched_and_received_after_it_is_sent(job):
    sends, receives = collections.defaultdict(list), collections.defaultdict(list)
    for event in job.archive.of_kind("MpiSend", "MpiIsend", "MpiRecv", "MpiIrecv"):
        _, peer, *rest = describe(event)
        if event.kind.lower().endswith("send"):
            sends[event.rank, peer, *rest].append(event.time)
        else:
            receives[peer, event.rank, *rest].append(event.time)
    assert sends.keys() == receives.keys()
    for key, times in sends.items():
        assert all(sent < received for sent, received in zip(times, receives[key], strict=True))
    assert harness.report(job.directory)["messages"].items() >= {
        "matched": sum(map(len, sends.values())), "unmatched": 0,
        "bytes": sum(key[-1] * len(times) for key, times in sends.items())}.items()


def test_a_rank_archive_opens_by_itself(job):
    def kinds(events):
        return [event.kind for event in events if event.rank == 2]
    assert kinds(archive.rank(job.directory, 2).events) == kinds(job.archive.events)

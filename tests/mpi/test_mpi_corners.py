"""Polls, callers, errors, and programs that end badly."""
import re

import pytest

import archive
import harness
import implementation


def test_a_polling_loop_is_one_interval_that_keeps_its_useful_time(record):
    run = record("corners.c", "polls", 50000, ranks=1, options=["--max-size", "1M"],
                 env={"OMPI_MCA_mpi_yield_when_idle": "0"})
    (span,) = [span for span in run.archive.spans if "weft::polls" in span.enter.attributes]
    assert span.region.name == "MPI_Test"
    assert span.enter.attributes["weft::polls"] == run.fact("polls")
    assert (run.fact("polls") < span.enter.attributes["weft::poll_time"]
            < span.duration - run.fact("between"))


def test_each_send_ends_in_the_wait_that_took_it(record):
    run = record("corners.c", "batches")
    ends = [event.time for event in run.archive.of_kind("MpiIsendComplete") if event.rank == 0]
    assert [sum(wait.enter.time <= time <= wait.leave.time for time in ends)
            for wait in run.archive.named("MPI_Waitall")
            if wait.enter.rank == 0] == run.facts["sends"]


def chain(span):
    context, places = span.enter.attributes.get("weft::callers"), []
    while context:
        places.append((context.region.name, context.source_code_location.line_number))
        context = context.parent
    return places


def test_callers_tell_apart_the_uses_of_a_wrapper(record):
    run = record("corners.c", "callers", options=["--callers", "2"])
    spans = [span for span in run.archive.named("MPI_Barrier") if span.enter.rank == 1]
    assert [span.region.description for span in spans] == ["inner"] * 2
    assert [chain(span) for span in spans] == [
        [("outer", run.fact(name)), ("callers", run.fact("outermost"))]
        for name in ("first", "second")]


def test_a_failed_call_leaves_no_message(record):
    # MPICH does not tell the size of a truncated message, so that looks like a flaw there.
    run = record("corners.c", "errors", check=0 if implementation.OPEN_MPI else None)
    assert run.facts["failed"] == [1] * 14
    assert len(run.archive.named("MPI_Send")) == 6
    assert sorted(event.msg_length for event in run.archive.of_kind("MpiSend")) == [4, 4, 16, 16]
    assert len(run.archive.of_kind("MpiRecv")) == 4
    assert not run.archive.of_kind("MpiIsend", "MpiIrecvRequest")
    assert len(run.archive.of_kind("MpiCollectiveBegin")) == 4


@implementation.needs_open_mpi("MPICH keeps a lock when an error handler does not return")
def test_recording_goes_on_after_an_error_handler_has_jumped(record):
    trace = record("corners.c", "thrown_out").archive
    assert [len(span.enter.stack) for span in trace.named("MPI_Barrier")] == [1, 1]
    assert [len(trace.of_kind(kind)) for kind in ("MpiSend", "MpiRecv", "MpiIrecv")] == [4, 2, 2]


def test_calls_from_a_callback_belong_to_the_call_around_them(record):
    trace = record("corners.c", "callbacks", 3).archive
    assert not trace.named("MPI_Sendrecv") + trace.named("MPI_Barrier")
    assert [event.stack[-1].name for event in trace.of_kind("CommDestroy")].count(
        "MPI_Comm_free") == 2 * 3


def test_calls_from_inside_finalize_are_recorded(record):
    trace = record("corners.c", "last_words").archive
    assert {event.rank: [region.name for region in event.stack]
            for event in trace.of_kind("MpiRecv")} == {0: ["MPI_Finalize", "MPI_Sendrecv"],
                                                       1: ["MPI_Sendrecv"]}


def test_a_rank_that_never_finalizes_is_cut(record):
    run = record("corners.c", "unfinalized", ranks=None, status=None, check=3)
    assert "MPI_Finalize" in run.archive.process_properties()["MPI Rank 0", "weft::cut"]


if implementation.HAS_MPI_4:
    def test_an_immediate_exchange(record):
        trace = record("version_4.c", "exchange").archive
        unsized = trace.parameters("skipped_receives")
        assert len(unsized) == (0 if implementation.OPEN_MPI else 2)
        assert [(event.msg_tag, event.msg_length)
                for event in trace.of_kind("MpiIsend", "MpiIrecv")
                ] == [(7, 12)] * (4 - len(unsized))
        assert len(trace.of_kind("MpiIsendComplete")) == len(trace.named("MPI_Isendrecv")) == 2

if not implementation.OPEN_MPI:
    def test_large_counts(record):
        trace = record("version_4.c", "large_counts").archive
        assert [event.msg_length for event in trace.of_kind("MpiSend", "MpiRecv")] == [12] * 4
        assert {(event.rank, event.size_sent, event.size_received)
                for event in trace.of_kind("MpiCollectiveEnd")
                if event.stack[-1].name == "MPI_Allgatherv"} == {(0, 4, 8), (1, 8, 4)}


RECEIVE, SEND = 0, 1
FIRST, SECOND = (RECEIVE, 0, 11), (RECEIVE, None, 12)


@pytest.mark.parametrize("way, call, awaited, pending", [
    (0, "MPI_Ssend", [(SEND, 0, 13)], [FIRST, SECOND]),
    (1, "MPI_Probe", [(RECEIVE, 0, None)], [FIRST, SECOND]),
    (2, "MPI_Wait", [SECOND], [FIRST])])
def test_a_killed_call_says_what_it_waited_for(record, way, call, awaited, pending):
    trace = archive.rank(record("corners.c", "stuck", way, ranks=None, status=None,
                                check=3).directory)

    def needs(name):
        return [(event.value, event.attributes.get("weft::peer"), event.attributes.get("weft::tag"))
                for event in trace.parameters(name)]

    assert (needs("awaits"), needs("pending")) == (awaited, pending)
    assert trace.parameters("awaits")[0].stack[-1].name == call
    assert trace.parameters("awaits")[0].attributes["weft::comm"].name == "MPI_COMM_WORLD"


# Functions that neither communicate, nor wait, nor touch a file.
LEFT_OUT_ON_PURPOSE = re.compile(r"""MPIX?_(
    T_\w+ | (Type|Group|Info|Op|Status|Attr|Keyval|Errhandler|Error|Add_error|Remove_error)_\w+
    | \w+_(c2f|f2c|toint|fromint|errhandler|keyval|attr) | (Pack|Unpack|Aint|Abi|Query)\w*
    | Get_(address|count|elements|elements_x|version|library_version|processor_name)
    | Get_hw_resource_info | Session_[gs]et_\w+
    | Comm_(rank|size|group|compare|test_inter|remote_\w+|get_\w+)
    | (Cart|Graph)_(coords|get|map|rank|shift|neighbors\w*) | (Cartdim|Graphdims)_get
    | Dist_graph_neighbors\w* | Dims_create | Topo_test | Win_(get_\w+|shared_query)
    | File_get_(amode|atomicity|byte_offset|group|info|position|type_extent|view)
    | Address | Alloc_mem | Free_mem | \w*(Buffer_attach|attach_buffer) | Reduce_local
    | Register_datarep | Test_cancelled | Initialized | Finalized | Is_thread_main | Wtime | Wtick
)(_c)?""", re.VERBOSE)


def symbols(library):
    listing = harness.run(["nm", "-D", "--defined-only", library]).stdout
    return set(re.findall(r" [TW] (\w+)$", listing, re.MULTILINE))


def test_the_table_has_every_function_that_matters():
    binary = harness.program("mpi/programs/corners.c", mpi=True, openmp=False)
    library = re.search(r"libmpi(ch)?\.so\S* => (\S+)", harness.run(["ldd", binary]).stdout)[2]
    # MPICH's own extensions are not covered.
    prefix = "MPIX?_" if implementation.OPEN_MPI == 4 else "MPI_"
    functions = {name for name in symbols(library) if re.match(prefix + "[A-Z][a-z_]", name)
                 and not name.isupper()}
    wrapped = symbols(harness.BUILD / "lib" / "libweft.so")
    assert len(functions & wrapped) > 200
    assert [name for name in functions - wrapped if not LEFT_OUT_ON_PURPOSE.fullmatch(name)] == []


def test_each_row_has_as_many_parameters_as_its_function():
    table = (harness.ROOT / "libtrace" / "format" / "mpi_table.h").read_text()
    rows = dict(re.findall(r"X\((\w+), \w+, \d+, [^\n]*?,\s*\\?\s*\(([\w, ]+)\)\)", table))
    header = implementation.header()
    declared = {name: re.search(rf"\bMPIX?_{name}\s*\(([^)]*)\)", header) for name in rows}
    counts = {name: found[1].replace(", ...", "").count(",")
              for name, found in declared.items() if found}
    assert len(counts) > 200 and counts == {name: rows[name].count(",") for name in counts}

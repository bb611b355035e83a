"""However an MPI program is launched."""
import shutil

import pytest

import archive
import harness
import implementation

CORNERS = "mpi/programs/corners.c"


def corners(*flags):
    return harness.program(CORNERS, *flags, mpi=True, openmp=False)


def tracer(directory):
    return [harness.WEFT, "run", "-o", directory]


def finished(result):
    return sorted(harness.facts(result.stdout)["finished"])


def test_the_library_needs_no_mpi():
    listing = harness.run(["ldd", harness.BUILD / "lib" / "libweft.so"]).stdout
    assert "libc.so" in listing and "libmpi" not in listing


def test_without_a_launcher(tmp_path):
    harness.trace(tmp_path, corners(), "ring")
    assert len(archive.rank(tmp_path).of_kind("MpiRecv")) == 20


def test_mpmd_under_mpiexec(tmp_path):
    harness.run(["mpiexec", *harness.MPIRUN[1:], "-n", 2, *tracer(tmp_path), corners(), "ring",
                 ":", "-n", 1, *tracer(tmp_path), corners("-O0"), "ring"])
    harness.weft("check", tmp_path)
    assert harness.report(tmp_path)["messages"]["matched"] == 60


@pytest.mark.parametrize("traced", [0, 1])
def test_a_partly_traced_job_runs_to_its_end(tmp_path, traced):
    parts = [["-n", 1, *tracer(tmp_path) * (rank == traced), corners(), "ring"] for rank in (0, 1)]
    assert finished(harness.run([*harness.MPIRUN, *parts[0], ":", *parts[1]])) == [0, 1]
    assert [path.name for path in tmp_path.glob("[!.]*")] == [f"rank-{traced}"]
    assert len(archive.rank(tmp_path, traced).of_kind("MpiRecv")) == 20


@pytest.mark.skipif(implementation.OPEN_MPI != 4, reason="Debian's mpi4py is for its Open MPI")
def test_mpi4py(tmp_path):
    script = harness.ROOT / "tests" / "mpi" / "programs" / "ring.py"
    assert finished(harness.trace(tmp_path, "/usr/bin/python3", script, ranks=3)) == [0, 1, 2]
    trace = archive.merged(tmp_path)
    assert len(trace.named("MPI_Mrecv")) == len(trace.of_kind("MpiIrecv")) == 15
    assert [event.msg_length for event in trace.of_kind("MpiRecv")] == [1000] * 3
    assert harness.report(tmp_path)["messages"]["matched"] == 18


@implementation.needs_open_mpi("Debian's MPICH cannot spawn")
def test_a_spawned_child_is_no_member_of_the_trace(tmp_path):
    result = harness.trace(tmp_path, corners(), "spawn", ranks=2,
                           env={"CHILD": str(corners()), "OMPI_MCA_btl": "self,vader,tcp",
                                "OMPI_MCA_btl_tcp_if_include": "lo"})
    assert sorted(harness.facts(result.stdout)["got"]) == [0, 1, 2]
    trace = archive.merged(tmp_path)
    assert len(trace.named("MPI_Sendrecv_replace")) == 2
    assert [(event.rank, event.receiver) for event in trace.of_kind("MpiSend")] == [(0, 1)]
    assert [(event.rank, event.sender) for event in trace.of_kind("MpiRecv")] == [(1, 0)]


def test_a_program_of_another_mpi_runs_unharmed(tmp_path):
    other = "mpich" if implementation.OPEN_MPI else "openmpi"
    binary = tmp_path / "foreign"
    system, gcc = {"PATH": "/usr/bin:/bin"}, shutil.which("gcc")
    harness.run([f"mpicc.{other}", f"-I{harness.ROOT}/tests", harness.ROOT / "tests" / CORNERS,
                 "-o", binary], env={**system, "MPICH_CC": gcc, "OMPI_CC": gcc})
    result = harness.run([shutil.which(f"mpirun.{other}"), *harness.MPIRUN[1:], "-n", 2,
                          *tracer(tmp_path / "trace"), binary, "ring"], env=system)
    assert finished(result) == [0, 1]
    assert "uses another MPI" in result.stderr


@pytest.mark.parametrize("is_shared", [False, True])
def test_another_profiling_layer_keeps_working(tmp_path, is_shared):
    tool = harness.ROOT / "tests" / "mpi" / "programs" / "own_tool.c"
    if is_shared:
        tool = harness.program(tool, "-shared", "-fPIC", mpi=True, openmp=False)
    result = harness.trace(tmp_path, corners(str(tool)), "ring", ranks=2)
    assert harness.facts(result.stdout)["seen"] == [1, 1]
    assert len(archive.merged(tmp_path).named("MPI_Barrier")) == 2

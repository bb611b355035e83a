"""Builds test programs and runs them, and weft, the way users do."""
import collections
import contextlib
import csv
import functools
import hashlib
import io
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("WEFT_BUILD", ROOT / "build"))
WEFT = BUILD / "bin" / "weft"
MPIRUN = ["mpirun", "--bind-to", "none"]
TIMEOUT = int(os.environ.get("TEST_TIMEOUT", 120))

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items()
       if not name.startswith(("WEFT_", "OMP_")) and name != "LIBRARY_PATH"},
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    # More ranks and threads than cores: nobody may spin. Probing for networks takes seconds.
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMP_WAIT_POLICY": "passive",
    "OMP_NUM_THREADS": "2",
}

# For programs that wait until another thread has taken a task: LLVM's runtime does not always wake
# a sleeping worker for one.
AWAKE = {"KMP_BLOCKTIME": "infinite"}

COMPILERS = {
    "clang": {".c": "clang-19", ".cpp": "clang++-19"},
    "gcc": {".c": "gcc", ".cpp": "g++", ".f90": "gfortran"},
    # Programs that nobody rebuilds keep the compiler and the libgomp of their day.
    "gcc-12": {".c": "gcc-12", ".cpp": "g++-12", ".f90": "gfortran-12"},
    "nvcc": {".cu": "nvcc", ".c": "nvcc"},
}
STANDARDS = {".c": ["-std=gnu23"], ".cpp": ["-std=gnu++23"]}
MPI_WRAPPERS = {".c": ("mpicc", "OMPI_CC"), ".cpp": ("mpicxx", "OMPI_CXX"),
                ".f90": ("mpif90", "OMPI_FC")}


def run(command, status=0, env=None, timeout=TIMEOUT, **options):
    """Runs a command and checks its exit status, unless `status` is None."""
    result = subprocess.run([str(word) for word in command], env={**ENVIRONMENT, **(env or {})},
                            capture_output=True, text=True, errors="replace", timeout=timeout,
                            **options)
    assert status in (None, result.returncode), (
        f"{result.args} gave {result.returncode}\n{result.stdout}\n{result.stderr}")
    return result


def process_fields(pid):
    """From the state on, as in proc(5). Empty once the process is gone."""
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    except OSError:
        return []


def members(leader):
    """A job's living processes: mpirun gives each rank a group, but leaves it in the session."""
    everyone = ((int(name), process_fields(name)) for name in os.listdir("/proc") if name.isdigit())
    return [pid for pid, fields in everyone
            if fields and leader in (int(fields[2]), int(fields[3]))
            and (fields[0] != "Z" or int(fields[17]) > 1)]


def send(pids, number):
    for pid in pids:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def without_sanitizers(libraries):
    """Leaves out what the builds of scripts/sanitize add, and what that needs in turn."""
    added = ("libasan", "libubsan")
    if any(Path(name).name.startswith(added) for name in libraries):
        added += ("libpthread", "librt")
    return [name for name in libraries if not Path(name).name.startswith(added)]


def weft(*arguments, **options):
    return run([WEFT, *arguments], **options)


def report(directory, *arguments):
    return json.loads(weft("report", directory, "--json", *arguments).stdout)


def table(directory, name, *arguments):
    """The rows of `weft export`, with numbers as numbers and None for an empty cell."""
    text = io.StringIO(weft("export", directory, name, *arguments).stdout, newline="")
    return [{key: int(cell) if cell.removeprefix("-").isdigit() else cell or None
             for key, cell in row.items()} for row in csv.DictReader(text)]


def facts(output):
    """What a program printed through facts.h: for each name, the list of its values."""
    found = collections.defaultdict(list)
    for line in output.splitlines():
        name, _, value = line.rpartition(" ")
        found[name].append(int(value))
    return dict(found)


def library(compiler, name):
    return Path(run([compiler, f"-print-file-name={name}"]).stdout.strip()).resolve()


@functools.cache
def program(source, *flags, compiler="clang", mpi=False, openmp=True):
    """Compiles a source file, given relative to tests/, and returns the binary."""
    source = ROOT / "tests" / source
    recipe = repr((source, flags, compiler, mpi, openmp, os.environ.get("PYTEST_CURRENT_TEST")))
    binary = BUILD / "programs" / hashlib.sha1(recipe.encode()).hexdigest()[:12] / source.stem
    binary.parent.mkdir(parents=True, exist_ok=True)
    driver, env = COMPILERS[compiler][source.suffix], {}
    if mpi:
        wrapper, variable = MPI_WRAPPERS[source.suffix]
        driver, env = wrapper, {variable: driver}
    dialect = STANDARDS.get(source.suffix, []) if compiler in ("clang", "gcc") else []
    if compiler == "gcc-12":
        flags += (f"-Wl,-rpath,{library(compiler, 'libgomp.so').parent}",)
    run([driver, *dialect, "-g", "-O1", *(["-fopenmp"] if openmp else []), f"-I{ROOT}/tests",
         f"-I{BUILD}/include", source, *flags, "-o", binary], env=env, cwd=binary.parent)
    return binary


@functools.cache
def llvm_libraries():
    return Path(run(["clang-19", "-print-resource-dir"]).stdout.strip()).parent.parent


def offload_program(source, *flags, **options):
    """For the host's four devices. The program finds the runtime through its rpath alone."""
    return program(source, "-fopenmp-targets=x86_64-pc-linux-gnu",
                   f"-Wl,-rpath,{llvm_libraries()}", *flags, **options)


def trace(directory, *command, ranks=None, options=(), check=0, **run_options):
    """Traces a command into `directory`. `weft check` must then exit with `check`."""
    launcher = [*MPIRUN, "-n", ranks] if ranks else []
    result = run([*launcher, WEFT, "run", "-o", directory, *options, "--", *command],
                 **run_options)
    if check is not None:
        weft("check", directory, status=check)
    return result

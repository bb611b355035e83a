"""Which MPI the tests run on: the one whose mpicc and mpirun come first on the PATH."""
import re

import pytest

import harness


def _preprocess(*options):
    return harness.run(["mpicc", "-E", "-include", "mpi.h", *options, "-xc", "/dev/null"]).stdout


_version = re.search(r"#define OMPI_MAJOR_VERSION (\d+)", _preprocess("-dM"))
OPEN_MPI = int(_version[1]) if _version else 0
HAS_MPI_4 = OPEN_MPI != 4
PERSISTENT_PREFIX = "MPIX_" if OPEN_MPI == 4 else ""


def header():
    return _preprocess(*["-include", "mpi-ext.h"] * bool(OPEN_MPI))


def needs_open_mpi(reason):
    return pytest.mark.skipif(not OPEN_MPI, reason=reason)

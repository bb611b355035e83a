"""Ranks whose clocks really differ: time namespaces shift them, and drift.c bends them."""
import dataclasses
import os
import time

import pytest

import archive
import harness
import implementation

HOUR = 3600


@dataclasses.dataclass
class Node:
    shift: int  # seconds
    drift: int  # parts in a million
    start: int = dataclasses.field(
        default_factory=lambda: time.clock_gettime_ns(time.CLOCK_MONOTONIC_RAW))

    def prefix(self):
        library = harness.program("mpi/programs/drift.c", "-shared", "-fPIC", openmp=False)
        return ["unshare", "--time", "--monotonic", self.shift, "--fork", "env",
                f"LD_PRELOAD={library}", f"DRIFT={self.drift}",
                f"DRIFT_START={self.start + self.shift * 10**9}"]

    def true_time(self, reading):
        return self.start + (reading - self.shift * 10**9 - self.start) / (1 + self.drift / 1e6)


def launch(directories, prefixes, *arguments, **options):
    """A rank without a directory is not traced."""
    binary = harness.program("mpi/programs/corners.c", mpi=True, openmp=False)
    command = []
    for directory, prefix in zip(directories, prefixes):
        tracer = [harness.WEFT, "run", "-o", directory] if directory else []
        command += [":", "-n", 1, *prefix, *tracer, binary, *arguments]
    return harness.run([*harness.MPIRUN, *command[1:]], **options)


def times(trace, rank):
    return [event.time for event in trace.events if event.rank == rank]


def correction(directory, rank):
    properties = archive.rank(directory, rank).process_properties()
    return [properties.get((f"MPI Rank {rank}", f"weft::clock_{name}"))
            for name in ("offsets", "error")]


def test_offsets_of_hours_and_drift_are_corrected(tmp_path):
    reference, far, farther = Node(0, 0), Node(2 * HOUR, 40), Node(30 * HOUR, -60)
    nodes = [reference, far, farther, far, reference, Node(5 * HOUR, 80)]
    launch([tmp_path] * 6, [node.prefix() for node in nodes], "ring", 50)
    harness.weft("check", tmp_path)
    merged = archive.merged(tmp_path)
    for rank, node in enumerate(nodes):
        own = archive.rank(tmp_path, rank)
        error = max(abs(corrected - node.true_time(event.time))
                    for event, corrected in zip(own.events, times(merged, rank), strict=True)
                    if event.kind in ("MpiSend", "MpiRecv"))
        assert error < 10000 and error <= (correction(tmp_path, rank)[1] or 1)
    assert correction(tmp_path, 0) == correction(tmp_path, 4) == [None, None]
    assert correction(tmp_path, 1) == correction(tmp_path, 3)
    assert not (tmp_path / "journals").exists()


def test_a_killed_job_has_its_first_measurement(tmp_path):
    launch([tmp_path] * 2, [[], Node(3 * HOUR, 0).prefix()], "stuck", 2, status=None)
    harness.weft("check", tmp_path, status=3)
    offsets, error = correction(tmp_path, 1)
    (pair,) = offsets.split()
    assert abs(int(pair.split(":")[1]) + 3 * HOUR * 10**9) <= error < 10**6


def test_the_traced_ranks_measure_among_themselves(tmp_path):
    result = launch([None, tmp_path, None, tmp_path], [[], [], [], Node(HOUR, 0).prefix()], "ring")
    assert sorted(harness.facts(result.stdout)["finished"]) == [0, 1, 2, 3]
    offsets, error = correction(tmp_path, 3)
    assert abs(int(offsets.split()[0].split(":")[1]) + HOUR * 10**9) <= error
    assert not (tmp_path / "journals").exists()


def test_nodes_without_a_shared_directory_use_the_time_of_day(tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    launch(folders, [[], Node(HOUR, 0).prefix()], "ring")
    (folders[1] / "rank-1").rename(folders[0] / "rank-1")
    harness.weft("check", folders[0])
    merged = archive.merged(folders[0])
    ends = [span.leave.time for span in merged.named("MPI_Barrier")]
    assert all(abs(end - time.time_ns()) < 600 * 10**9 for end in ends) and len(ends) == 2


@pytest.fixture
def hosts():
    """Two network namespaces with a cable between them."""
    names = [f"weft{os.getpid()}{letter}" for letter in "ab"]
    try:
        for name in names:
            harness.run(["ip", "netns", "add", name])
        harness.run(["ip", "link", "add", "cable", "netns", names[0], "type", "veth", "peer",
                     "name", "cable", "netns", names[1]])
        for number, name in enumerate(names, 1):
            harness.run(["ip", "-n", name, "addr", "add", f"10.77.0.{number}/24", "dev", "cable"])
            for device in ("lo", "cable"):
                harness.run(["ip", "-n", name, "link", "set", device, "up"])
        yield names
    finally:
        for name in names:
            harness.run(["ip", "netns", "delete", name], status=None)


def test_a_job_across_two_network_namespaces(tmp_path, hosts):
    binary = harness.program("mpi/programs/corners.c", mpi=True, openmp=False)
    agent = tmp_path / "agent"
    agent.write_text(f"""#!/bin/sh
while [ "$1" != 10.77.0.2 ]; do shift; done
shift
exec ip netns exec {hosts[1]} unshare --uts --time --monotonic {4 * HOUR} --fork \\
    sh -c "hostname second; $*"
""")
    agent.chmod(0o755)
    remote = (["--host", "10.77.0.1:2,10.77.0.2:2"] if implementation.OPEN_MPI else
              ["-launcher", "rsh", "-launcher-exec", agent, "-iface", "cable",
               "-hosts", "10.77.0.1:2,10.77.0.2:2"])
    directory = tmp_path / "trace"
    harness.run(["ip", "netns", "exec", hosts[0], "unshare", "--uts", "sh", "-c",
                 'hostname first; exec "$@"', "sh", *harness.MPIRUN, *remote, "-n", 4,
                 harness.WEFT, "run", "-o", directory, binary, "ring", 10],
                env={"OMPI_MCA_plm_rsh_agent": str(agent), "PRTE_MCA_plm_ssh_agent": str(agent),
                     "OMPI_MCA_btl": "self,vader,tcp"})
    harness.weft("check", directory)
    merged = archive.merged(directory)
    assert {group.name: (group.system_tree_parent.name, group.system_tree_parent.class_name)
            for group in merged.definitions.location_groups} == {
        f"MPI Rank {rank}": ("first" if rank < 2 else "second", "node") for rank in range(4)}
    offsets, error = correction(directory, 2)
    assert abs(int(offsets.split()[0].split(":")[1]) + 4 * HOUR * 10**9) <= error
    assert correction(directory, 3) == [offsets, error]
    assert harness.report(directory)["messages"]["matched"] == 80

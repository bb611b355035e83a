"""Starts jobs in the background, kills them, and compares their traces with their own counts."""
import array
import collections
import contextlib
import functools
import os
import re
import signal
import struct
import subprocess
import time

import harness

LIBRARY = harness.BUILD / "lib" / "libweft.so"
STEPS_IN_A_ROUND = 200
FOR_EVER = 10**9
BLOCK = 128 * 1024
STEP = re.compile(r'^METRIC +(\d+) .*"step" <\d+>; DOUBLE; ([-+.e\d]+)\)', re.MULTILINE)


@functools.cache
def victim(mpi=False):
    return harness.program("robustness/programs/victim.c", *(["-DWITH_MPI"] if mpi else []),
                           mpi=mpi)


def unruly():
    return harness.program("robustness/programs/unruly.c", openmp=False)


def launcher(directory, *options, ranks=None):
    return [*([*harness.MPIRUN, "-n", ranks] if ranks else []),
            harness.WEFT, "run", "-o", directory, *options, "--"]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.002)
    return value


class Job:
    """A command in a session of its own."""

    def __init__(self, command, env=None, **options):
        self.process = subprocess.Popen(
            [str(word) for word in command], env={**harness.ENVIRONMENT, **(env or {})},
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
            errors="replace", **{"start_new_session": True, **options})
        self.output = self.errors = None

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.output is None:
            self.kill()

    def members(self):
        return harness.members(self.process.pid)

    def send(self, number):
        """Signals each process, as a batch system does. Returns whether there was any."""
        members = self.members()
        harness.send(members, number)
        return bool(members)

    def kill(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        wait_until(lambda: not self.send(signal.SIGKILL))
        return self.finish()

    def read_line(self):
        return self.process.stdout.readline()

    def finish(self):
        """Closes standard input, and returns the exit status."""
        self.output, self.errors = self.process.communicate(timeout=120)
        return self.process.returncode


def counted(path):
    """For each rank, the sorted numbers of steps that the victim's threads have done."""
    counts = array.array("Q", path.read_bytes() if path.exists() else b"")
    pairs = {rank: sorted(counts[2 * rank:2 * rank + 2]) for rank in range(len(counts) // 2)}
    return {rank: pair for rank, pair in pairs.items() if any(pair)}


def await_steps(path, steps=1, ranks=1):
    wait_until(lambda: sum(pair[0] >= steps for pair in counted(path).values()) == ranks)


def steps_in(anchor):
    """The same as otf2-print finds them. No thread's steps may have a gap."""
    printed = harness.run(["otf2-print", "-Werror", anchor])
    assert printed.stderr == ""
    last = collections.Counter()
    for location, value in STEP.findall(printed.stdout):
        last[int(location)] += 1
        assert float(value) == last[int(location)]
    ranks = collections.defaultdict(list)
    for location, count in last.items():
        ranks[location & 0xFFFFFFFF].append(count)
    return {rank: sorted(counts) for rank, counts in ranks.items()}


def traced(directory):
    harness.weft("merge", directory)
    return steps_in(directory / "merged" / "traces.otf2")


def assert_nothing_lost(directory, counts):
    """A thread may have been killed between recording a step and counting it."""
    found = traced(directory)
    for rank, done in counted(counts).items():
        recorded = ([0, 0] + found.get(rank, []))[-2:]
        assert all(0 <= a - b <= 1 for a, b in zip(recorded, done)), (rank, recorded, done)


def all_steps(rounds, ranks=1):
    return {rank: [rounds * STEPS_IN_A_ROUND] * 2 for rank in range(ranks)}


def journals(directory):
    return sorted(directory.glob("journals/*/*.journal"))


def visible(directory):
    return sorted(path.name for path in directory.iterdir() if path.name != ".weft-runs")


def killed_job(directory, counts, rounds=30, *options):
    """Leaves the journal of a program that was killed with its launcher, after its last step."""
    with Job([*launcher(directory, *options), victim(), counts, rounds, "wait"]) as job:
        job.read_line()


def patch(path, offset, layout, *values):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(struct.pack(layout, *values))


@functools.cache
def namespaces():
    """The start of an unshare command that works here, or None."""
    for command in (["unshare"], ["unshare", "--map-root-user"]):
        probe = [*command, "--mount", "--uts", "mount", "-t", "tmpfs", "none", "/mnt"]
        if harness.run(probe, status=None).returncode == 0:
            return command
    return None


def from_another_node(directory, *arguments, **options):
    """Runs weft where the job's process ids mean nothing."""
    if namespaces():
        return harness.run([*namespaces(), "--uts", "sh", "-c", 'hostname login && exec "$@"', "sh",
                            harness.WEFT, *arguments], **options)
    for launch in directory.glob("journals/*/launch"):
        patch(launch, 24, "<Q", 1)  # the pid space, as docs/journal-format.md places it
    for journal in journals(directory):
        patch(journal, 40, "<Q", 1)
    return harness.weft(*arguments, **options)

"""Times jobs that take short turns on the same cores, so that each sees the same machine.

A shared machine's speed wanders by several percent from one minute to the next, which hides a
difference of 1% between runs that follow each other.
"""
import os
import select
import signal
import subprocess
import tempfile
import time

import harness

TURN_SECONDS = 0.1


class TimedJob:
    """Its clock runs only during its turns."""

    def __init__(self, command, env, cwd, may_rest=lambda: True):
        self.may_rest = may_rest
        self.command, self.env, self.cwd = [str(word) for word in command], env, cwd
        self.streams = [tempfile.TemporaryFile("w+", errors="replace") for _ in range(2)]
        self.process = self.ending = None
        self.workers = set()
        self.seconds = 0

    def find_workers(self):
        """Launchers sleep while their children work, and would pass each SIGCONT on."""
        members = set(harness.members(self.process.pid))
        parents = {int(fields[1]) for pid in members if (fields := harness.process_fields(pid))}
        self.workers = members - (parents - self.workers) - {self.process.pid}

    def start(self):
        self.process = subprocess.Popen(
            self.command, env={**harness.ENVIRONMENT, **self.env}, cwd=self.cwd,
            stdin=subprocess.DEVNULL, stdout=self.streams[0], stderr=self.streams[1],
            start_new_session=True)
        self.ending = os.pidfd_open(self.process.pid)

    def take_turn(self):
        """Returns whether the job needs another."""
        begin = time.monotonic()
        if self.process:
            harness.send(self.workers, signal.SIGCONT)
        else:
            self.start()
        while not select.select([self.ending], [], [], TURN_SECONDS)[0] and not self.may_rest():
            pass
        harness.send(self.workers, signal.SIGSTOP)
        self.seconds += time.monotonic() - begin
        # This is slow, so it is done while the known ones stand still.
        self.find_workers()
        harness.send(self.workers, signal.SIGSTOP)
        return self.process.poll() is None

    def output(self):
        for stream in self.streams:
            stream.seek(0)
        output, errors = (stream.read() for stream in self.streams)
        assert self.process.returncode == 0, f"{self.command} failed\n{output}\n{errors}"
        return output

    def close(self):
        if self.process:
            harness.send(harness.members(self.process.pid), signal.SIGKILL)
            os.close(self.ending)


def run_in_turns(jobs):
    try:
        running = list(jobs)
        while running:
            running = [job for job in running if job.take_turn()]
    finally:
        for job in jobs:
            job.close()

"""Writes small archives in weft's format with python3-otf2, event by event at chosen times."""
import contextlib
import functools

import _otf2
import otf2
from otf2.enums import (CollectiveOp, GroupType, LocationGroupType, LocationType, Paradigm,
                        ParameterType, RegionRole, Type)

ROLES = {"!$omp parallel": RegionRole.PARALLEL, "!$omp task": RegionRole.TASK,
         "!$omp task untied": RegionRole.TASK_UNTIED, "!$omp create task": RegionRole.TASK_CREATE}
NO_ROOT = 0xFFFFFFFF


class Thread:
    """Each method takes the time first. Other attributes are those of python3-otf2's writer."""

    def __init__(self, job, rank, index, group, kind=LocationType.CPU_THREAD):
        self.job, self.rank, self.index = job, rank, index
        # python3-otf2 has no other way to choose a location's id.
        job.define._locations._ref = (index << 32 | rank) - 1
        self.location = job.define.location(f"thread {index}", type=kind, group=group)
        self.writer = job.trace.event_writer_from_location(self.location)

    def __getattr__(self, name):
        return getattr(self.writer, name)

    @property
    def team(self):
        return self.job.teams[self.rank]

    def enter(self, time, name, **attributes):
        self.writer.enter(time, self.job.region(name), attributes=self.job.attributes(attributes))

    def leave(self, time, name):
        self.writer.leave(time, self.job.region(name))

    def span(self, begin, end, name, **attributes):
        self.enter(begin, name, **attributes)
        self.leave(end, name)

    def mark(self, time, name, value):
        self.parameter_unsigned_int(time, self.job.define.parameter(
            f"weft::{name}", parameter_type=ParameterType.UINT64), value)

    def send(self, begin, end, receiver, tag=0, size=8):
        self.enter(begin, "MPI_Send")
        self.mpi_send(begin, receiver, self.job.world, tag, size)
        self.leave(end, "MPI_Send")

    def receive(self, begin, end, sender, tag=0, size=8):
        self.enter(begin, "MPI_Recv")
        self.mpi_recv(end, sender, self.job.world, tag, size)
        self.leave(end, "MPI_Recv")

    def collective(self, begin, end, name="Allreduce", root=NO_ROOT):
        self.enter(begin, f"MPI_{name}")
        self.mpi_collective_begin(begin)
        self.mpi_collective_end(end, getattr(CollectiveOp, name.upper()), self.job.world, root, 8,
                                8)
        self.leave(end, f"MPI_{name}")

    def fork(self, time):
        self.thread_fork(time, Paradigm.OPENMP, len(self.team.group.members))

    def join(self, time):
        self.thread_join(time, Paradigm.OPENMP)

    def begin_member(self, time):
        self.thread_team_begin(time, self.team)
        self.enter(time, "!$omp parallel")

    def end_member(self, time):
        self.leave(time, "!$omp parallel")
        self.thread_team_end(time, self.team)

    # The main thread creates all tasks, so a task's id is its generation.
    def create(self, time, task, after=()):
        self.enter(time, "!$omp create task")
        self.thread_task_create(time, self.team, 0, task)
        for predecessor in after:
            self.mark(time, "after", predecessor)
        self.leave(time, "!$omp create task")

    def switch(self, time, task):
        self.thread_task_switch(time, self.team, 0 if task else self.index, task)

    def complete(self, time, task):
        self.thread_task_complete(time, self.team, 0, task)

    def run(self, begin, end, task, name="!$omp task"):
        self.switch(begin, task)
        self.span(begin, end, name)
        self.complete(end, task)
        self.switch(end, 0)


class Job:
    def __init__(self, trace, ranks, threads):
        self.trace, self.define = trace, trace.definitions
        _otf2.Archive_SetProperty(trace.handle, "WEFT::FORMAT", "1", True)
        self.host = self.define.system_tree_node("host")
        self.processes = [self.define.location_group(f"MPI Rank {rank}",
                                                     system_tree_parent=self.host)
                          for rank in range(ranks)]
        self.threads = [[Thread(self, rank, index, process) for index in range(threads)]
                        for rank, process in enumerate(self.processes)]
        self.mains = [own[0] for own in self.threads]
        self._group(GroupType.COMM_LOCATIONS, Paradigm.MPI, self.mains)
        self._group(GroupType.COMM_LOCATIONS, Paradigm.OPENMP, sum(self.threads, []))
        self.world = self.define.comm("MPI_COMM_WORLD", group=self._group(
            GroupType.COMM_GROUP, Paradigm.MPI, self.mains))
        self.teams = [self.define.comm(f"team {own[0].rank}", group=self._group(
            GroupType.COMM_GROUP, Paradigm.OPENMP, own)) for own in self.threads]
        for own in self.threads:
            for worker in own[1:]:
                worker.mark(0, "attached", 1)

    def _group(self, kind, paradigm, threads):
        return self.define.group("", group_type=kind, paradigm=paradigm,
                                 members=[thread.location for thread in threads])

    def stream(self):
        """Of a device of rank 0."""
        device = self.define.location_group(
            "Device 0", location_group_type=LocationGroupType.ACCELERATOR,
            system_tree_parent=self.host, creating_location_group=self.processes[0])
        return Thread(self, 0, len(self.threads[0]), device, LocationType.ACCELERATOR_STREAM)

    @functools.cache
    def region(self, name):
        paradigm = (Paradigm.MPI if name.startswith("MPI_") else
                    Paradigm.OPENMP if name.startswith("!$omp") else Paradigm.USER)
        return self.define.region(name, paradigm=paradigm, region_role=ROLES.get(
            name.split(" @")[0], RegionRole.FUNCTION))

    def attributes(self, values):
        return {self.define.attribute(f"weft::{name}", type=Type.UINT64): value
                for name, value in values.items()} or None


@contextlib.contextmanager
def job(directory, ranks=1, threads=1):
    """Times are nanoseconds. The archive is `directory / "traces.otf2"`."""
    with otf2.writer.open(str(directory), timer_resolution=10**9) as trace:
        yield Job(trace, ranks, threads)

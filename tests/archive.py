"""Reads an archive with python3-otf2, a reader that weft does not share a line with."""
import collections
import dataclasses

import otf2

import harness

JOIN_BIT = 1 << 63
UNDEFERRED, UNTIED, FINAL, MERGEABLE, TARGET, ADOPTED = (1 << bit for bit in range(6))


@dataclasses.dataclass
class Event:
    kind: str
    time: int
    rank: int
    thread: int
    record: object
    attributes: dict
    task: tuple  # (rank, id) of the running explicit task, or None
    team: object  # the innermost team's Comm, or None
    stack: tuple  # the task's open regions, before a Leave and after an Enter

    def __getattr__(self, name):
        return getattr(self.record, name)


@dataclasses.dataclass
class Span:
    region: object
    enter: Event
    leave: Event

    @property
    def duration(self):
        return self.leave.time - self.enter.time


@dataclasses.dataclass
class Task:
    id: tuple
    creation: Event
    parent: tuple
    flags: int
    line: int
    label: str = None
    predecessors: set = dataclasses.field(default_factory=set)
    threads: set = dataclasses.field(default_factory=set)
    moments: dict = dataclasses.field(default_factory=dict)  # name to Event


def construct(region):
    """A region's name without its place."""
    return region.name.split(" @")[0]


class Archive:
    """Loading fails unless Enter and Leave balance in each task and otf2-print is content."""

    def __init__(self, anchor):
        printed = harness.run(["otf2-print", "-Werror", "--silent", anchor])
        assert printed.stderr == ""
        self.events, self.spans, self.tasks = [], [], {}
        self._stacks = collections.defaultdict(list)
        self._levels = collections.defaultdict(lambda: [[None, None]])  # of [team, task]
        self._joins = collections.defaultdict(set)
        self._created = {}
        with otf2.reader.open(str(anchor)) as reader:
            self.definitions = reader.definitions
            for location, record in reader.events:
                self._take(location, record)
        assert not any(self._stacks.values()), "regions are left open"
        assert all(len(levels) == 1 for levels in self._levels.values()), "teams are left open"

    def _take(self, location, record):
        kind = type(record).__name__
        rank, thread = location._ref & 0xFFFFFFFF, location._ref >> 32
        levels = self._levels[location]
        if kind == "ThreadTeamBegin":
            levels.append([record.thread_team, None])
        elif kind == "ThreadTaskSwitch":
            levels[-1][1] = self._task_id(rank, record)
        team, task = levels[-1]
        stack = self._stacks[task or (location, len(levels))]
        attributes = {key.name: value for key, value in (record.attributes or {}).items()}
        event = Event(kind, record.time, rank, thread, record, attributes, task, team, ())
        if kind == "Enter":
            stack.append(event)
        event.stack = tuple(enter.region for enter in stack)
        if kind == "Leave":
            assert stack and stack[-1].region is record.region, f"{record} leaves nothing"
            self.spans.append(Span(record.region, stack.pop(), event))
        elif kind == "ThreadTeamEnd":
            assert not stack and levels.pop()[0] is record.thread_team
        self.events.append(event)
        self._follow_tasks(event, location)

    @staticmethod
    def _task_id(rank, record):
        if record.generation_number == 0:
            return None
        creator = record.thread_team.group.members[record.creating_thread]
        return rank, creator._ref >> 32 << 32 | record.generation_number

    def _follow_tasks(self, event, location):
        if event.kind == "ThreadTaskCreate":
            parent = event.attributes.get("weft::task")
            parent = (event.task if parent is None
                      else (event.rank, parent) if parent & 0xFFFFFFFF else None)
            task = Task(self._task_id(event.rank, event), event, parent,
                        event.attributes.get("weft::task_flags", 0),
                        event.stack[-1].begin_line_number)
            assert task.id not in self.tasks
            self._created[location] = self.tasks[task.id] = task
        elif event.kind == "ThreadTaskSwitch" and event.task:
            self.tasks[event.task].threads.add(event.thread)
            self.tasks[event.task].moments.setdefault("started", event)
        elif event.kind == "ThreadTaskComplete":
            self.tasks[self._task_id(event.rank, event)].moments["completed"] = event
        elif event.kind.startswith("Parameter"):
            self._take_parameter(event, event.parameter.name.removeprefix("weft::"), location)

    def _take_parameter(self, event, name, location):
        if name in ("detached", "fulfilled", "cancelled"):
            self.tasks[event.rank, event.value].moments[name] = event
        elif name == "task_label" and event.task:
            self.tasks[event.task].label = event.string
        elif name == "join":
            self._joins[event.rank, event.value].add((event.rank, event.attributes["weft::task"]))
        elif name == "after" and construct(event.stack[-1]) == "!$omp create task":
            self._created[location].predecessors |= self.members(event)

    def members(self, after):
        """The tasks that a weft::after record names."""
        key = after.rank, after.value
        return self._joins[key] if after.value & JOIN_BIT else {key}

    def of_kind(self, *kinds):
        return [event for event in self.events if event.kind in kinds]

    def parameters(self, name):
        return [event for event in self.of_kind("ParameterUnsignedInt", "ParameterString")
                if event.parameter.name == f"weft::{name}"]

    def named(self, name):
        """The spans of regions with that name, apart from the place."""
        return [span for span in self.spans if construct(span.region) == name]

    def labelled(self):
        return {task.label: task for task in self.tasks.values() if task.label is not None}

    def process_properties(self):
        return {(p.location_group.name, p.name): p.value
                for p in self.definitions.location_group_properties}

    def location_properties(self, name):
        return {(p.location._ref & 0xFFFFFFFF, p.location._ref >> 32): p.value
                for p in self.definitions.location_properties if p.name == name}


def rank(directory, number=0):
    return Archive(directory / f"rank-{number}" / "traces.otf2")


def merged(directory):
    harness.weft("merge", directory)
    return Archive(directory / "merged" / "traces.otf2")

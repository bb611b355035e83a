"""A strict reader of Paraver traces, written from the format's rules and not from weft's code."""
import collections
import gzip
import re
from pathlib import Path

HEADER = re.compile(r"#Paraver \(\d\d/\d\d/\d{4} at \d\d:\d\d\):(\d+)_ns:(\d+)\(([\d,]+)\):1:"
                    r"(\d+)\(([\d:,]+)\),(\d+)")
RECORD = re.compile(r"[123](:(0|-?[1-9]\d*))+")
STACKED = (55, 56, 60000001, 60000018, 60000118, 60000019, 60000119, 60000023, 60000123,
           60000024, 60000124)
IDLE, RUNNING, NOT_CREATED = 0, 1, 2
SUBSYSTEM, LABEL, TASK, ACTIVITY, REGION = 50, 51, 52, 53, 54
CREATION, DEPENDENCE, LAUNCH, TRANSFER = range(3000000001, 3000000005)

Line = collections.namedtuple(
    "Line", "sender receiver size tag sent received logically_sent logically_received")


class Trace:
    """Rows are (task, thread), from 0. Loading fails on anything Paraver would skip or misread."""

    def __init__(self, path):
        path = Path(path)
        stem = path.parent / path.name.split(".")[0]
        data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert data.endswith(b"\n")
        lines = iter(data.decode("ascii").splitlines())
        self.states = collections.defaultdict(list)  # row to (begin, end, state)
        self.events = collections.defaultdict(list)  # (row, type) to (time, value)
        self.lines = []
        self._read_header(lines)
        self._read_labels(stem.with_suffix(".pcf").read_text())
        self._read_row_names(stem.with_suffix(".row").read_text())
        latest = 0
        for line in lines:
            assert RECORD.fullmatch(line), line
            kind, *fields = map(int, line.split(":"))
            assert latest <= fields[4] <= self.duration, f"out of order: {line}"
            latest = fields[4]
            (self._take_state, self._take_events, self._take_line)[kind - 1](
                self._row(*fields[:4]), *fields[4:])
        self._check_ends()

    def _read_header(self, lines):
        duration, nodes, cpus, tasks, pairs, communicators = HEADER.fullmatch(next(lines)).groups()
        self.duration = int(duration)
        self.node_of_cpu = [node for node, count in enumerate(cpus.split(","), 1)
                            for _ in range(int(count))]
        self.tasks = [tuple(map(int, pair.split(":"))) for pair in pairs.split(",")]
        assert (self.node_of_cpu[-1], len(self.tasks)) == (int(nodes), int(tasks))
        self.rows = [(task, thread) for task, (threads, _) in enumerate(self.tasks)
                     for thread in range(threads)]
        self.communicators = {}
        for _ in range(int(communicators)):
            kind, *numbers = next(lines).split(":")
            application, number, size, *members = map(int, numbers)
            assert (kind, application, size) == ("c", 1, len(members))
            assert number not in self.communicators and max(members) <= len(self.tasks)
            self.communicators[number] = [member - 1 for member in members]

    def _read_labels(self, text):
        self.state_names, self.type_names, self.value_names, self.precision = {}, {}, {}, {}
        section, types = None, []
        for line in text.split("\n"):
            assert "\r" not in line and (line.strip() or not line)
            if re.fullmatch(r"[A-Z_]+", line):
                section = line
                types = [] if line == "EVENT_TYPE" else types
            elif not line or line.startswith("#"):
                continue
            elif line.startswith("PRECISION "):
                self.precision.update(dict.fromkeys(types, int(line.split()[1])))
            elif section == "EVENT_TYPE":
                _, number, label = line.split(" ", 2)
                assert int(number) not in self.type_names
                types.append(int(number))
                self.type_names[int(number)] = label
            elif section in ("STATES", "VALUES"):
                number, label = line.split(" ", 1)
                assert int(number) < 2**31 and label.strip()
                for names in ([self.state_names] if section == "STATES"
                              else [self.value_names.setdefault(each, {}) for each in types]):
                    assert names.setdefault(int(number), label) == label

    def _read_row_names(self, text):
        lines, levels = iter(text.splitlines()), {}
        for line in filter(None, lines):
            level, size = re.fullmatch(r"LEVEL (\w+) SIZE (\d+)", line).groups()
            levels[level] = [next(lines) for _ in range(int(size))]
        self.row_names = dict(zip(self.rows, levels["THREAD"], strict=True))
        self.node_names = levels["NODE"]
        assert len(levels["TASK"]) == len(self.tasks)

    def _row(self, cpu, application, task, thread):
        assert application == 1 and min(cpu, task, thread) >= 1
        threads, node = self.tasks[task - 1]
        assert thread <= threads and self.node_of_cpu[cpu - 1] == node
        return task - 1, thread - 1

    def _take_state(self, row, begin, end, state):
        states = self.states[row]
        assert begin == (states[-1][1] if states else 0) and begin < end
        assert state in self.state_names
        states.append((begin, end, state))

    def _take_events(self, row, time, *pairs):
        assert pairs
        for kind, value in zip(pairs[::2], pairs[1::2], strict=True):
            assert kind in self.type_names
            assert value in self.value_names.get(kind, [value]), f"{kind}:{value} has no name"
            self.events[row, kind].append((time, value))

    def _take_line(self, row, logically_sent, sent, *rest):
        *place, logically_received, received, size, tag = rest
        assert logically_sent <= sent <= received <= self.duration
        assert 0 <= logically_received <= received
        self.lines.append(Line(row, self._row(*place), size, tag, sent, received, logically_sent,
                               logically_received))

    def _check_ends(self):
        assert self.duration == 0 or all(
            self.states[row][-1][1] == self.duration for row in self.rows)
        for (row, kind), events in self.events.items():
            depth = 0
            for _, value in events if kind in STACKED else ():
                depth += 1 if value else -1
                assert depth >= 0, f"type {kind} pops too often on {row}"
            assert depth == 0, f"type {kind} is left open on {row}"

    def intervals(self, row, kind):
        """(begin, end, value) for each value but 0, with the name of the value if it has one."""
        events = self.events.get((row, kind), [])
        names = self.value_names.get(kind, {})
        return [(begin, end, names.get(value, value))
                for (begin, value), (end, _) in zip(events, events[1:]) if value]

    def time_in(self, kind, rows=None):
        """The time that each value of an event type was the last one."""
        times = collections.Counter()
        for row in rows or self.rows:
            for begin, end, value in self.intervals(row, kind):
                times[value] += end - begin
        return times

    def time_in_states(self, rows=None):
        times = collections.Counter()
        for row in rows or self.rows:
            for begin, end, state in self.states[row]:
                times[self.state_names[state]] += end - begin
        return times

    def value_at(self, row, kind, time):
        return next((value for when, value in reversed(self.events.get((row, kind), []))
                     if when <= time), 0)

    def values(self, kind):
        """All values but 0 of a type, by name where they have one."""
        names = self.value_names.get(kind, {})
        return [names.get(value, value) for row in self.rows
                for _, value in self.events.get((row, kind), []) if value]

    def tagged(self, tag):
        return [line for line in self.lines if line.tag == tag]

    def messages(self):
        """(sending task, receiving task, bytes, tag, send time, receive time), sorted."""
        return sorted((line.sender[0], line.receiver[0], *line[2:6])
                      for line in self.lines if line.tag < 2**31)

"""A strict reader of Perfetto's track events, by the field numbers of perfetto_trace.proto."""
import collections
import gzip
import struct
from pathlib import Path

Slice = collections.namedtuple("Slice", "track name category begin end arguments place")
Flow = collections.namedtuple("Flow", "source target")


def _varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
    return value | data[at] << shift, at + 1


def _fields(data):
    at = 0
    while at < len(data):
        tag, at = _varint(data, at)
        if tag & 7 == 0:
            value, at = _varint(data, at)
        else:
            size, at = {1: lambda: (8, at), 2: lambda: _varint(data, at)}[tag & 7]()
            value, at = data[at:at + size], at + size
        yield tag >> 3, value
    assert at == len(data)


class Trace:
    """Tracks are (process name, track name). An instant is a slice of no length."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        data = gzip.decompress(data) if Path(path).suffix == ".gz" else data
        self.tracks, self.slices, self.flows = {}, [], []
        self.counters = collections.defaultdict(list)
        self._interned, self._processes, self._counter_ids = {}, {}, set()
        self._open, self._open_flows = collections.defaultdict(list), {}
        latest = 0
        for index, (number, body) in enumerate(_fields(data)):
            packet = dict(_fields(body))
            assert number == 1 and packet[10] == 1
            assert packet.get(13, 0) & 1 == (index == 0), "interned data is cleared once, at first"
            if 12 in packet:
                self._intern(packet[12])
            elif 60 in packet:
                self._describe(dict(_fields(packet[60])))
            else:
                assert packet[8] >= latest
                latest = packet[8]
                self._take(latest, packet[11])
        assert not any(self._open.values()) and not self._open_flows

    def _intern(self, data):
        for table, body in _fields(data):
            entry = dict(_fields(body))
            assert entry[1] > 0 and (table, entry[1]) not in self._interned
            text = entry[2].decode()
            self._interned[table, entry[1]] = (text, entry[4]) if table == 4 else text

    def _describe(self, track):
        assert track[1] > 0 and track[1] not in self.tracks
        if 3 in track:
            process = dict(_fields(track[3]))
            self._processes[process[1]] = process[6].decode()
            self.tracks[track[1]] = (process[6].decode(), None)
        elif 4 in track:
            thread = dict(_fields(track[4]))
            self.tracks[track[1]] = (self._processes[thread[1]], thread[5].decode())
        else:
            self.tracks[track[1]] = (self.tracks[track[5]][0], track[2].decode())
        if 8 in track:
            self._counter_ids.add(track[1])

    def _arguments(self, data):
        annotations = [dict(_fields(body)) for number, body in _fields(data) if number == 4]
        return {self._interned[3, each[1]]: each[3] if 3 in each else self._interned[29, each[17]]
                for each in annotations}

    def _take(self, time, data):
        begin, end, instant, counter = 1, 2, 3, 4
        event = dict(_fields(data))
        kind, track = event[9], self.tracks[event[11]]
        assert (kind == counter) == (event[11] in self._counter_ids)
        if kind == counter:
            self.counters[track].append((time, *struct.unpack("<d", event[44])))
        elif kind == end:
            opened = self._open[event[11]].pop()
            opened.arguments.update(self._arguments(data))
            self.slices.append(opened._replace(end=time))
        else:
            assert kind in (begin, instant)
            started = Slice(track, self._interned[2, event[10]], self._interned[1, event[3]], time,
                            time, self._arguments(data),
                            self._interned[4, event[34]] if 34 in event else None)
            (self._open[event[11]] if kind == begin else self.slices).append(started)
            if 47 in event:
                assert self._open_flows.setdefault(event[47], started) is started
            if 48 in event:
                self.flows.append(Flow(self._open_flows.pop(event[48]), started))

    def named(self, name):
        return [each for each in self.slices if each.name.split(" @")[0] == name]

    def flows_named(self, name):
        return [flow for flow in self.flows if flow.source.name == name]

"""Builds programs for a GPU, and finds device operations with python3-otf2."""
import collections
import dataclasses
import shutil

import otf2

import harness

# The values of weft::kernel_mode, in the order of the kernels in modes.c.
MODES = {"SPMD": 2, "generic turned SPMD": 3, "generic": 1}
HOST = 4


def gpu_architecture():
    """That of this machine's first NVIDIA GPU, or None."""
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    result = shutil.which(query[0]) and harness.run(query, status=None)
    if not result or result.returncode or not result.stdout.strip():
        return None
    return "sm_" + result.stdout.split()[0].replace(".", "")


def cuda_program(source, architecture):
    return harness.program(source, f"-arch={architecture}", compiler="nvcc", openmp=False)


def gpu_program(source, architecture="sm_90", **options):
    """Clang assembles and links for a GPU with CUDA's ptxas, nvlink and libdevice."""
    fetched, libraries = harness.ROOT / "build" / "cuda", harness.llvm_libraries()
    return harness.program(
        source, "-O2", f"--offload-arch={architecture}", f"-Wl,-rpath,{libraries}",
        f"--libomptarget-nvptx-bc-path={libraries}",
        *([f"--cuda-path={fetched}"] if fetched.exists() else []), **options)


@dataclasses.dataclass
class Operation:
    kind: str  # kernel, in, out, allocate or free
    device: str
    stream: object
    first: object  # its first and last events
    last: object
    launch: object  # the host's event

    @property
    def rank(self):
        return self.first.rank

    @property
    def bytes(self):
        return self.first.bytes if self.kind in ("in", "out") else self.attribute("bytes")

    @property
    def construct(self):
        return self.launch.stack[-1]

    @property
    def line(self):
        return self.construct.begin_line_number

    @property
    def task(self):
        task = self.attribute("task")
        return task and (self.rank, task)

    @property
    def duration(self):
        return self.last.time - self.first.time

    def attribute(self, name):
        return self.first.attributes.get(f"weft::{name}")


def kind_of(event):
    if event.kind == "Enter":
        return {otf2.RegionRole.FUNCTION: "kernel", otf2.RegionRole.ALLOCATE: "allocate",
                otf2.RegionRole.DEALLOCATE: "free"}[event.region.region_role]
    return {"RmaGet": "in", "RmaPut": "out"}[event.kind]


def locations(trace, kind):
    return {(location._ref & 0xFFFFFFFF, location._ref >> 32): location
            for location in trace.definitions.locations if location.type == kind}


def operations(trace):
    """In the order of their launches. Fails unless each pairs with one launch, in its task."""
    launches = {(event.rank, event.value): event for event in trace.parameters("launch")}
    assert len(launches) == len(trace.parameters("launch"))
    found = []
    for key, stream in locations(trace, otf2.LocationType.ACCELERATOR_STREAM).items():
        assert stream.group.location_group_type == otf2.LocationGroupType.ACCELERATOR
        events = [event for event in trace.events if (event.rank, event.thread) == key]
        for first, last in zip(events[::2], events[1::2], strict=True):
            launch = launches.pop((first.rank, first.attributes["weft::operation"]))
            operation = Operation(kind_of(first), stream.group.name, stream, first, last, launch)
            assert launch.time < first.time and operation.task == launch.task
            if operation.kind in ("in", "out"):
                assert (last.kind, last.matching_id) == ("RmaOpCompleteBlocking", first.matching_id)
                members = first.win.comm.group.members
                assert members[first.remote]._ref == launch.thread << 32 | launch.rank
                assert stream in members
            found.append(operation)
    assert not launches
    return sorted(found, key=lambda operation: (operation.rank, operation.launch.value))


def of_kind(found, *kinds):
    return [operation for operation in found if operation.kind in kinds]


def memory(trace):
    """For each rank and device, the values of its memory metric."""
    values = collections.defaultdict(list)
    counters = locations(trace, otf2.LocationType.METRIC)
    for event in trace.of_kind("Metric"):
        counter = counters[event.rank, event.thread]
        assert [member.name for member in event.metric.members] == ["device memory"]
        values[event.rank, counter.group.name].append(event.values[0])
    return dict(values)

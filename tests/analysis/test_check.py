"""Each rule of `weft check`, on an archive that breaks it and on its twin that does not."""
import re
import struct

import pytest
from otf2.enums import Type

import harness
import scripted

CASES = {}


def breaks(rule, rank, thread, time):
    """The scene gets a job of two ranks with two threads each, and whether to break the rule."""
    def register(scene):
        CASES[scene.__name__] = scene, f"rank {rank}, thread {thread}, at 0.{time:09} s: {rule}: "
        return scene
    return register


def in_team(job, body):
    main, worker = job.threads[0]
    main.fork(1)
    main.begin_member(2)
    worker.begin_member(3)
    body(main, worker)
    main.end_member(90)
    worker.end_member(90)
    main.join(91)


@breaks("undefined-reference", 1, 0, 10)
def send_to_a_rank_outside_the_communicator(job, broken):
    job.mains[1].send(10, 20, 7 if broken else 0)
    if not broken:
        job.mains[0].receive(5, 30, 1)


@breaks("unbalanced-leave", 1, 1, 30)
def leave_without_enter(job, broken):
    job.threads[1][1].span(10, 20, "work")
    if broken:
        job.threads[1][1].leave(30, "work")


@breaks("unbalanced-enter", 0, 0, 10)
def enter_without_leave(job, broken):
    job.mains[0].enter(10, "work")
    if not broken:
        job.mains[0].leave(20, "work")


@breaks("unbalanced-enter", 0, 0, 20)
def crossed_regions(job, broken):
    job.mains[0].enter(10, "outer")
    job.mains[0].enter(20, "inner")
    for time, name in zip((30, 40), ("inner", "outer")[::-1 if broken else 1]):
        job.mains[0].leave(time, name)


@breaks("task-life-cycle", 0, 0, 10)
def task_that_never_completes(job, broken):
    in_team(job, lambda main, worker: (main.create(10, 1), broken or worker.run(20, 30, 1)))


@breaks("task-life-cycle", 0, 1, 20)
def task_that_runs_before_its_creation(job, broken):
    in_team(job, lambda main, worker: (main.create(40 if broken else 10, 1), worker.run(20, 30, 1)))


@breaks("task-life-cycle", 0, 1, 40)
def task_that_completes_twice(job, broken):
    in_team(job, lambda main, worker: (main.create(10, 1), worker.run(20, 30, 1),
                                       broken and worker.complete(40, 1)))


@breaks("task-life-cycle", 0, 0, 40)
def task_with_the_id_of_one_that_has_ended(job, broken):
    in_team(job, lambda main, worker: (
        main.create(10, 2), worker.run(20, 30, 2),
        main.create(40, 2 if broken else 1), broken or worker.run(50, 60, 1)))


@breaks("task-life-cycle", 0, 0, 40)
def task_with_an_id_that_another_thread_has_used(job, broken):
    in_team(job, lambda main, worker: (
        worker.create(10, 1), worker.run(20, 30, 1),
        main.create(40, 1 if broken else 2), broken or worker.run(50, 60, 2)))


@breaks("task-life-cycle", 0, 0, 40)
def detached_task_without_a_fulfil(job, broken):
    def body(main, worker):
        main.create(10, 1)
        worker.switch(20, 1)
        worker.span(20, 30, "!$omp task")
        worker.mark(30, "detached", 1)
        worker.switch(30, 0)
        if not broken:
            main.mark(40, "fulfilled", 1)
        main.complete(40, 1)
    in_team(job, body)


@breaks("task-on-two-threads", 0, 0, 25)
def task_on_two_threads(job, broken):
    in_team(job, lambda main, worker: (main.create(10, 1), worker.run(20, 30, 1),
                                       broken and main.switch(25, 1)))


@breaks("tied-task-moved", 0, 0, 40)
def task_that_moves(job, broken):
    name = "!$omp task" if broken else "!$omp task untied"

    def body(main, worker):
        main.create(10, 1)
        worker.switch(20, 1)
        worker.enter(20, name)
        worker.switch(30, 0)
        main.switch(40, 1)
        main.leave(50, name)
        main.complete(50, 1)
        main.switch(50, 0)
    in_team(job, body)


@breaks("dependence-order", 0, 0, 25)
def successor_before_its_predecessor(job, broken):
    in_team(job, lambda main, worker: (
        main.create(10, 1), main.create(11, 2, after=[1]),
        worker.run(20, 30, 1), main.run(25 if broken else 31, 40, 2)))


@breaks("unknown-predecessor", 0, 0, 11)
def predecessor_that_was_never_created(job, broken):
    in_team(job, lambda main, worker: (main.create(10, 1), main.create(11, 2, [9 if broken else 1]),
                                       main.run(20, 30, 1), main.run(31, 40, 2)))


@breaks("team-incomplete", 1, 0, 30)
def member_that_never_begins(job, broken):
    main, worker = job.threads[1]
    main.fork(10)
    for member in [main] if broken else [main, worker]:
        member.begin_member(11)
        member.end_member(20)
    main.join(30)


@breaks("team-incomplete", 1, 0, 10)
def fork_without_a_join(job, broken):
    main, _ = job.threads[1]
    main.fork(10)
    for member in job.threads[1]:
        member.begin_member(11)
        member.end_member(20)
    if not broken:
        main.join(30)


@breaks("message-unmatched", 0, 0, 10)
def send_without_a_receive(job, broken):
    job.mains[0].send(10, 20, 1)
    if not broken:
        job.mains[1].receive(5, 30, 0)


@breaks("message-unmatched", 1, 0, 30)
def receive_with_another_tag(job, broken):
    job.mains[0].send(10, 20, 1, tag=1)
    job.mains[1].receive(5, 30, 0, tag=1 + broken)


@breaks("message-size", 1, 0, 30)
def message_that_changes_size(job, broken):
    job.mains[0].send(10, 20, 1, size=8)
    job.mains[1].receive(5, 30, 0, size=8 + broken)


@breaks("message-early", 1, 0, 30)
def message_early_beyond_the_clocks_error(job, broken):
    job.define.location_group_property(job.processes[1], "weft::clock_error", Type.UINT64, 10)
    job.mains[0].send(40 + broken, 50, 1)
    job.mains[1].receive(5, 30, 0)


@breaks("unknown-request", 0, 0, 20)
def completion_of_another_request(job, broken):
    job.mains[0].mpi_isend(10, 1, job.world, 0, 8, 1)
    job.mains[0].mpi_isend_complete(20, 1 + broken)
    job.mains[1].receive(5, 30, 0)


@breaks("collective-mismatch", 1, 0, 15)
def different_collectives(job, broken):
    job.mains[0].collective(10, 20)
    job.mains[1].collective(15, 20, "Barrier" if broken else "Allreduce")


@breaks("collective-mismatch", 0, 0, 10)
def collective_that_a_rank_skips(job, broken):
    for main in job.mains[:2 - broken]:
        main.collective(10, 20)


def launch(job, *operations):
    job.mains[0].enter(10, "!$omp target")
    for operation in operations:
        job.mains[0].mark(12, "launch", operation)
    job.mains[0].leave(90, "!$omp target")
    return job.stream()


@breaks("device-launch", 0, 2, 11)
def kernel_before_its_launch(job, broken):
    launch(job, 1).span(11 if broken else 20, 30, "kernel", operation=1)


@breaks("device-launch", 0, 0, 12)
def launch_without_a_kernel(job, broken):
    launch(job, *range(1, 2 + broken)).span(20, 30, "kernel", operation=1)


@breaks("device-task", 0, 2, 20)
def kernel_that_names_another_task(job, broken):
    launch(job, 1).span(20, 30, "kernel", operation=1, **({"task": 5} if broken else {}))


@breaks("device-overlap", 0, 2, 25)
def kernels_that_overlap_on_a_stream(job, broken):
    stream = launch(job, 1, 2)
    stream.enter(20, "first", operation=1)
    if not broken:
        stream.leave(24, "first")
    stream.span(25, 30, "second", operation=2)
    if broken:
        stream.leave(40, "first")


def write(directory, scene, broken):
    with scripted.job(directory, ranks=2, threads=2) as job:
        scene(job, broken)
    return directory / "traces.otf2"


@pytest.mark.parametrize("name", CASES)
def test_a_flaw_is_named_with_rank_thread_time_and_rule(tmp_path, name):
    scene, expected = CASES[name]
    harness.weft("check", write(tmp_path / "sound", scene, False))
    anchor = write(tmp_path / "broken", scene, True)
    assert expected in harness.weft("check", anchor, status=1).stdout
    for command in "report", "paraver", "perfetto":
        warning = harness.weft(command, anchor, "-o", tmp_path / command).stderr
        assert "the trace is flawed" in warning


def test_time_that_goes_back(tmp_path):
    """OTF2 refuses to write that, so the file is changed afterwards."""
    anchor = write(tmp_path, lambda job, _: job.mains[1].span(5000, 7777, "work"), False)
    events = tmp_path / "traces" / "1.evt"
    events.write_bytes(events.read_bytes().replace(struct.pack("<Q", 7777), struct.pack("<Q", 99)))
    assert "rank 1, thread 0, at 0.000005000 s: time-order: " in harness.weft(
        "check", anchor, status=1).stdout


def test_every_documented_rule_has_a_case():
    page = (harness.ROOT / "docs/checking.md").read_text()
    header = (harness.ROOT / "libtrace/model/flaws.h").read_text()
    tested = {expected.split(": ")[1] for _, expected in CASES.values()} | {"time-order"}
    assert tested == set(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE))
    assert tested == set(re.findall(r'X\(\w+, +"([a-z-]+)"', header))


def test_an_early_message_within_the_error_is_counted_and_never_shown_early(tmp_path):
    anchor = write(tmp_path, message_early_beyond_the_clocks_error, False)
    assert "1 messages arrive early" in harness.weft("check", anchor).stdout
    (message,) = harness.table(anchor, "messages")
    assert message["send_ns"] == message["receive_ns"] == 40


def test_many_flaws_of_one_rule_are_counted(tmp_path):
    anchor = write(tmp_path, lambda job, _: [job.mains[0].leave(t, "x") for t in range(50)], True)
    lines = harness.weft("check", anchor, status=1).stdout.splitlines()
    assert len(lines) < 10 and "50 flaws" in lines[-1]

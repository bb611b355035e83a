"""Efficiencies, waits and the critical path of scripted runs equal those worked out on paper."""
import random

import pytest

import harness
import scripted

BARRIER = "!$omp implicit barrier"


def report(directory, *options):
    harness.weft("check", directory / "traces.otf2")
    return harness.report(directory / "traces.otf2", *options)


def factors(mean, most, time):
    return {"parallel": mean / time, "load_balance": mean / most, "communication": most / time}


def own_factors(efficiency):
    return pytest.approx({key: efficiency[key] for key in factors(1, 1, 1)}, rel=1e-5)


def path(found):
    return {row["name"]: row["time_ns"] for row in found["critical_path"]["regions"]}


def waits(found):
    return {kind: time for kind, time in found["waits_ns"].items() if time}


@pytest.fixture
def relay(tmp_path):
    """Rank 0 works for 400 and sends; rank 1 gets it 100 later and works for 290. Start-up and
    shutdown do not count. T = 800."""
    with scripted.job(tmp_path, ranks=2) as job:
        first, second = job.mains
        for main in job.mains:
            main.span(0, 1000, "MPI_Init")
        first.span(1000, 1400, "produce")
        first.send(1400, 1410, 1)
        first.collective(1410, 1800)
        second.receive(1000, 1500, 0)
        second.span(1500, 1790, "consume")
        second.collective(1790, 1800)
        for main in job.mains:
            main.span(1800, 5000, "MPI_Finalize")
    return tmp_path


def test_a_relay_is_serialised(relay):
    found = report(relay)
    assert found["measured"]["time_ns"] == 800
    mpi = found["efficiency"]["mpi"]
    assert own_factors(found["efficiency"]) == own_factors(mpi).expected == pytest.approx(
        factors(345, 400, 800))
    assert own_factors(found["efficiency"]["openmp"]) == factors(1, 1, 1)
    # With no latency the run takes 400 + 290.
    assert (mpi["serialisation"], mpi["transfer"]) == pytest.approx((400 / 690, 690 / 800), 1e-5)
    assert waits(found) == {"late_sender": 400, "collective": 380}
    assert path(found) == {"produce": 400, "MPI_Recv": 100, "consume": 290, "MPI_Allreduce": 10}


def test_a_window_counts_only_its_time(relay):
    found = report(relay, "--from", "1200ns", "--to", "1600ns")
    assert own_factors(found["efficiency"]) == factors(150, 200, 400)
    assert waits(found) == {"late_sender": 200, "collective": 190}
    assert found["critical_path"]["length_ns"] == 400


@pytest.mark.parametrize("begin, end, wait", [(0, 900, {"late_receiver": 40}),
                                              (0, 150, {"late_receiver": 40}), (150, 900, {})])
def test_a_wait_counts_where_it_was_and_not_where_it_shows(tmp_path, begin, end, wait):
    """That the sender waited from 10 to 50 shows only when the message arrives, at 200."""
    with scripted.job(tmp_path, ranks=2) as job:
        first, second = job.mains
        for main in job.mains:
            main.span(0, 0, "start")
        steps = [(begin, lambda: first.enter(begin, "solve")), (10, lambda: first.send(10, 100, 1)),
                 (end, lambda: first.leave(end, "solve"))]
        for _, step in sorted(steps):
            step()
        second.receive(50, 200, 0)
    found = report(tmp_path, "--region", "solve")
    assert found["measured"]["time_ns"] == end - begin and waits(found) == wait


def test_a_named_region_counts_only_its_time(tmp_path):
    with scripted.job(tmp_path, ranks=2) as job:
        for main, work in zip(job.mains, (100, 300)):
            for start in 0, 1000:
                main.enter(start, "solve")
                main.collective(start + work, start + 400)
                main.leave(start + 400, "solve")
                main.span(start + 400, start + 1000, "output")
    in_solve = report(tmp_path, "--region", "solve")
    assert own_factors(in_solve["efficiency"]) == factors(400, 600, 800)
    assert own_factors(report(tmp_path)["efficiency"]) == factors(1600, 1800, 2000)
    assert "no region named 'Solve'" in harness.weft(
        "report", tmp_path / "traces.otf2", "--region", "Solve", status=1).stderr


@pytest.mark.parametrize("seed", range(8))
def test_random_hybrid_steps(tmp_path, seed):
    """Each step is serial code, a parallel loop, and an allreduce that takes some time."""
    choose = random.Random(seed).randint
    ranks, threads = choose(2, 5), choose(2, 4)
    useful = [[0] * threads for _ in range(ranks)]
    outside, now, ideal = [0] * ranks, 0, 0
    on_path = dict.fromkeys(["serial", "!$omp for", "MPI_Allreduce"], 0)
    waited = dict.fromkeys(["serial_code", "barrier_imbalance", "collective", "waking"], 0)
    with scripted.job(tmp_path, ranks, threads) as job:
        for _ in range(20):
            serial = [choose(10, 50_000) for _ in range(ranks)]
            loops = [[choose(10, 90_000) for _ in range(threads)] for _ in range(ranks)]
            lengths = [before + max(times) for before, times in zip(serial, loops)]
            latency = choose(1, 9000)
            end = now + max(lengths) + latency
            for rank, (main, *workers) in enumerate(job.threads):
                fork, join = now + serial[rank], now + lengths[rank]
                main.span(now, fork, "serial")
                main.fork(fork)
                for thread, time in zip([main, *workers], loops[rank]):
                    start = fork + (thread is not main)  # an effect follows its cause
                    thread.begin_member(start)
                    thread.span(start, fork + time, "!$omp for")
                    thread.span(fork + time, join + 1, BARRIER)
                    thread.end_member(join + 1)
                    useful[rank][thread.index] += fork + time - start
                main.join(join + 2)
                main.collective(join + 2, end + 2)
                useful[rank][0] += serial[rank]
                outside[rank] += lengths[rank] + 2
                waited["serial_code"] += serial[rank] * len(workers)
                waited["barrier_imbalance"] += threads * max(loops[rank]) - sum(loops[rank])
                waited["waking"] += threads
                waited["collective"] += max(lengths) - lengths[rank]
            last = lengths.index(max(lengths))
            on_path["serial"] += serial[last]
            on_path["!$omp for"] += max(loops[last])
            on_path["MPI_Allreduce"] += latency
            now, ideal = end + 2, ideal + max(lengths) + 2

    found = report(tmp_path)
    useful = sum(useful, [])
    whole = factors(sum(useful) / len(useful), max(useful), now)
    mpi = factors(sum(outside) / ranks, max(outside), now)
    assert own_factors(found["efficiency"]) == whole
    assert own_factors(found["efficiency"]["mpi"]) == mpi
    assert own_factors(found["efficiency"]["openmp"]) == {key: whole[key] / mpi[key] for key in mpi}
    assert found["measured"]["replay_ns"] == ideal
    assert waits(found) == waited
    assert found["critical_path"]["length_ns"] == now
    # Each fork and join takes a nanosecond of its own.
    assert {name: path(found)[name] for name in on_path} == pytest.approx(on_path, abs=20)


def test_a_barrier_that_opens_late(tmp_path):
    with scripted.job(tmp_path, threads=2) as job:
        main, worker = job.threads[0]
        main.fork(0)
        for thread, arrival, departure in (main, 100, 500), (worker, 300, 900):
            thread.begin_member(1)
            thread.span(arrival, departure, "!$omp barrier")
            thread.end_member(1000)
        main.join(1001)
    assert waits(report(tmp_path)) == {"barrier_imbalance": 200, "waking": 200 + 600}


def test_work_span_and_path_of_a_diamond(tmp_path):
    with scripted.job(tmp_path, threads=2) as job:
        main, worker = job.threads[0]
        main.fork(0)
        main.begin_member(0)
        worker.begin_member(1)
        for task, after in enumerate([[], [1], [1], [2, 3]], 1):
            main.create(0, task, after)
        main.enter(0, BARRIER)
        worker.enter(1, BARRIER)
        main.run(0, 100, 1, "!$omp task @top")
        main.run(100, 300, 2, "!$omp task @short")
        worker.run(101, 601, 3, "!$omp task @long")
        main.run(602, 1002, 4, "!$omp task @bottom")
        for thread in main, worker:
            thread.leave(1002, BARRIER)
            thread.end_member(1002)
        main.join(1003)
    found = report(tmp_path)
    assert found["task_graph"] == {"work_ns": 1200, "span_ns": 1000, "parallelism": 1.2}
    assert {name: time for name, time in path(found).items() if "@" in name} == {
        "!$omp task @top": 100, "!$omp task @long": 500, "!$omp task @bottom": 400}
    assert found["tasks"]["dependences"] == 4


def test_the_path_follows_a_fulfil_to_the_thread_that_gave_it(tmp_path):
    with scripted.job(tmp_path, threads=2) as job:
        main, worker = job.threads[0]
        main.fork(0)
        main.begin_member(0)
        main.create(0, 1)
        main.enter(0, "!$omp taskwait")
        main.switch(0, 1)
        main.span(0, 50, "!$omp task")
        main.mark(50, "detached", 1)
        main.switch(50, 0)
        worker.begin_member(1)
        worker.span(1, 700, "poll")
        worker.mark(700, "fulfilled", 1)
        worker.complete(700, 1)
        worker.end_member(700)
        main.leave(701, "!$omp taskwait")
        main.span(701, 900, "rest")
        main.end_member(900)
        main.join(900)
    found = report(tmp_path)
    assert waits(found)["fulfil"] == 650
    assert (path(found)["poll"], path(found)["rest"]) == (699, 199)


def test_the_path_goes_through_a_kernel(tmp_path):
    with scripted.job(tmp_path) as job:
        main = job.mains[0]
        main.span(0, 100, "before")
        main.enter(100, "!$omp target")
        main.mark(110, "launch", 1)
        job.stream().span(120, 620, "kernel", operation=1)
        main.leave(650, "!$omp target")
        main.span(650, 700, "after")
    found = report(tmp_path)
    assert path(found) == {"before": 100, "!$omp target": 50, "kernel": 500, "after": 50}
    assert waits(found) == {"device": 550}


def test_profiles_and_matrix(tmp_path):
    with scripted.job(tmp_path, ranks=2) as job:
        for main, inner in zip(job.mains, (100, 300)):
            main.enter(0, "outer")
            main.span(10, 10 + inner, "inner")
            main.span(400, 400 + inner, "inner")
            main.leave(1000, "outer")
        for time, size in (1000, 100), (1100, 127), (1200, 128):
            job.mains[1].send(time, time + 5, 0, size=size)
            job.mains[0].receive(time, time + 10, 1, size=size)
    found = report(tmp_path)
    keys = "count", "inclusive_ns", "exclusive_ns", "imbalance"
    rows = {row["name"]: [row[key] for key in keys] for row in found["regions"]}
    assert rows["outer"] == [2, 2000, 1200, 0]
    assert rows["inner"] == pytest.approx([4, 800, 800, (600 - 400) / 600], 1e-5)
    assert found["matrix"]["cells"] == [{"sender": 1, "receiver": 0, "messages": 3, "bytes": 355}]
    assert found["message_sizes"] == [{"from_bytes": 64, "messages": 2, "bytes": 227},
                                      {"from_bytes": 128, "messages": 1, "bytes": 128}]


def test_threads_that_share_a_cpu(tmp_path):
    with scripted.job(tmp_path, ranks=2) as job:
        for main in job.mains:
            main.mark(0, "cpu", 3)
        job.mains[1].mark(400, "cpu", 4)
        for main in job.mains:
            main.span(400, 1000, "work")
    assert report(tmp_path)["placement"]["shared_cpus"] == [
        {"host": "host", "cpu": 3, "threads": 2, "time_ns": 400}]

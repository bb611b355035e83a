"""A delay that a real program plants comes back as the first finding, with cause, line and size."""
import pytest

import harness

# Ranks, how many threads wait, and what the finding's cause must say.
SCENES = {
    "late_sender": (2, 1, {"rank": 0, "name": "MPI_Ssend"}),
    "late_receiver": (2, 1, {"rank": 1, "name": "MPI_Recv"}),
    "collective": (3, 2, {"rank": 1}),
    "barrier_imbalance": (1, 2, {"thread": 1}),
    "serial_code": (1, 2, {"thread": 0}),
    "lock_contention": (1, 2, {"thread": 1}),
    "dependence_starvation": (1, 2, {}),
    "running_tasks": (1, 1, {}),
    "fulfil": (1, 1, {}),
}


@pytest.fixture(scope="module", params=["clang", "gcc"])
def delays(request):
    return harness.program("analysis/programs/delays.c", "-fno-optimize-sibling-calls",
                           compiler=request.param, mpi=True)


def trace(directory, *command, ranks=None, threads=1):
    # LLVM's sleeping workers may never wake for a task.
    env = {"OMP_NUM_THREADS": str(threads), **harness.AWAKE}
    output = harness.trace(directory, *command, ranks=ranks, env=env)
    return harness.facts(output.stdout), harness.report(directory)


def assert_found(report, facts, kind, waiting):
    wait = next(row for row in report["waits"] if row["kind"] == kind
                and row["line"] in facts.get("place", [row["line"]]))
    assert wait["time_ns"] == pytest.approx(waiting * facts["delay"][0], rel=0.05)
    assert "cause" not in facts or [wait["cause"]["line"]] == facts["cause"]
    finding = next(row for row in report["findings"]
                   if (row["kind"], row["line"]) == (kind, wait["line"]))
    assert finding["cost_ns"] >= 0.95 * report["findings"][0]["cost_ns"]
    for line in *facts.get("place", []), *facts.get("cause", []):
        assert f".c:{line}" in finding["text"]
    return wait


@pytest.mark.parametrize("kind", SCENES)
def test_a_planted_delay(tmp_path, delays, kind):
    ranks, waiting, cause = SCENES[kind]
    facts, report = trace(tmp_path, delays, kind, ranks=ranks, threads=3 if ranks == 1 else 1)
    wait = assert_found(report, facts, kind, waiting)
    assert {key: wait["cause"][key] for key in cause} == cause
    if kind in ("dependence_starvation", "running_tasks", "fulfil"):
        assert wait["cause"]["task"] == min(row["task"] for row in harness.table(tmp_path, "tasks"))
    assert report["critical_path"]["length_ns"] == pytest.approx(facts["delay"][0], rel=0.1)


def test_a_slow_kernel(tmp_path):
    facts, report = trace(tmp_path, harness.offload_program("analysis/programs/slow_kernel.c"))
    wait = assert_found(report, facts, "device", 1)
    assert wait["cause"]["name"] == report["critical_path"]["regions"][0]["name"] == (
        f"main @slow_kernel.c:{facts['place'][0]}")


def test_a_balanced_program_gets_no_finding(tmp_path, delays):
    _, report = trace(tmp_path, delays, "balanced", ranks=2, threads=2)
    assert report["findings"] == [] and report["efficiency"]["parallel"] > 0.9
    assert "None" in harness.weft("report", tmp_path).stdout.splitlines()[1]


def test_tasks_that_are_too_fine(tmp_path, delays):
    _, report = trace(tmp_path, delays, "fine_tasks", ranks=1)
    assert [(row["count"], row["too_fine"]) for row in report["task_types"]] == [(2000, True)]
    assert "too fine: 2000 tasks" in report["notes"][0]

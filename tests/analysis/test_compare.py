"""`weft compare` on scripted runs, and the batch script on the tutorial's example."""
import json
import os

import pytest

import harness
import scripted


def run(directory, *work):
    with scripted.job(directory, ranks=len(work)) as job:
        for main, time in zip(job.mains, work):
            main.span(0, time, "solve")
            main.collective(time, max(work))
    return directory / "traces.otf2"


def test_a_scaling_study(tmp_path):
    runs = run(tmp_path / "1", 1200), run(tmp_path / "2", 800, 700), run(tmp_path / "4", *[400] * 4)
    rows = json.loads(harness.weft("compare", *runs, "--json").stdout)["runs"]
    assert [[row[key] for key in ("ranks", "time_ns", "speedup", "computation_scalability",
                                  "global_efficiency")] for row in rows] == [
        [1, 1200, 1, 1, 1], [2, 800, 1.5, 0.8, 0.75], [4, 400, 3, 0.75, 0.75]]


@pytest.mark.parametrize("threshold, status", [([], 0), (["--threshold", "10"], 0),
                                               (["--threshold", "9.9%"], 3),
                                               (["--threshold", "fast"], 2)])
def test_the_threshold_sets_the_exit_status(tmp_path, threshold, status):
    output = harness.weft("compare", run(tmp_path / "a", 1000), run(tmp_path / "b", 1100),
                          *threshold, status=status).stdout
    assert ("REGRESSION" in output) == (status == 3)


def test_the_batch_script_finds_the_tutorials_flaw(tmp_path):
    source = harness.ROOT / "examples/pairs.c"
    command = [harness.ROOT / "examples/batch.sh", tmp_path / "run 1", 1,
               harness.program(source, "-lm", mpi=True), 5]
    env = {"PATH": f"{harness.WEFT.parent}:{os.environ['PATH']}",
           "OMPI_MCA_hwloc_base_binding_policy": "none"}
    harness.run(command, env=env)
    assert {"report.html", "tasks.dot", "states.csv", "paraver"} <= set(os.listdir(command[1]))
    findings = json.loads((command[1] / "report.json").read_text())["findings"]
    (cause,) = [each["cause"] for each in findings[:3] if each["kind"] == "barrier_imbalance"]
    assert "schedule(static)" in source.read_text().splitlines()[cause["line"] - 1]

    faster = {"REFERENCE": str(run(tmp_path / "reference", 1000))}
    assert "REGRESSION" in harness.run(command, env={**env, **faster}, status=3).stdout

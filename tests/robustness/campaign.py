"""Kills jobs and converters at random moments. No step that a program has counted may be lost.

usage: PYTHONPATH=tests python3 tests/robustness/campaign.py [KILLS]
"""
import collections
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import harness
import jobs

ROUNDS = 100


def kill_while_recording(chance, command, out, counts, ranks):
    with jobs.Job([*command, jobs.FOR_EVER, "-", 1]) as job:
        jobs.await_steps(counts, 1, ranks)
        time.sleep(chance.uniform(0, 0.1))
        if chance.random() < 0.25:
            job.send(signal.SIGTERM)
            time.sleep(chance.uniform(0, 0.01))


def kill_while_sealing(chance, command, out, counts, ranks):
    with jobs.Job([*command, ROUNDS, "-"]):
        jobs.wait_until(lambda: any(out.glob("rank-*")) or has_draft(out))
        time.sleep(chance.uniform(0, 0.01))


def has_draft(out):
    try:
        return any(out.glob("journals/*/.weft-draft*"))
    except FileNotFoundError:
        return False


def kill_while_converting(chance, command, out, counts, ranks):
    with jobs.Job([*command, jobs.FOR_EVER, "-", 1]):
        jobs.await_steps(counts, ROUNDS * jobs.STEPS_IN_A_ROUND // 2, ranks)
    converter = chance.choice(["merge", "paraver", "perfetto", "report"])
    with jobs.Job([harness.WEFT, converter, out]):
        time.sleep(chance.uniform(0.002, 0.06))


def kill_once(folder, seed):
    """Returns when it killed, and whether that left work to the next converter."""
    chance = random.Random(seed)
    moment = [kill_while_recording, kill_while_sealing, kill_while_converting][seed % 3]
    out, counts, scratch = folder / "trace", folder / "counts", folder / "scratch"
    ranks = chance.choice([None, None, 2])
    options = chance.choice([[], [], ["--scratch", scratch]])
    command = [*jobs.launcher(out, *options, ranks=ranks), jobs.victim(mpi=bool(ranks)), counts]
    # A killed mpirun cannot remove its own files.
    files = ["env", f"TMPDIR={folder}", f"OMPI_MCA_btl_vader_backing_directory={folder}"]
    moment(chance, [*files, *command], out, counts, ranks or 1)
    was_unsealed = (out / "journals").exists()

    jobs.assert_nothing_lost(out, counts)
    assert harness.weft("check", out, status=None).returncode in (0, 3)
    assert not (out / "journals").exists() and not any(scratch.glob("*"))
    return moment.__name__, was_unsealed


def main():
    tally = collections.Counter()
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 200):
        print(f"\rseed {seed}", end="", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            tally[kill_once(Path(folder), seed)] += 1
    print(": nothing was lost")
    for (moment, was_unsealed), count in sorted(tally.items()):
        print(f"{count:4} {moment}, {'before' if was_unsealed else 'after'} sealing was done")


if __name__ == "__main__":
    main()

"""Records the suite's programs, and packs their journals as inputs of fuzz_journal.c.

usage: PYTHONPATH=tests python3 tests/robustness/fuzz_seeds.py CORPUS
"""
import re
import struct
import sys
import tempfile
from pathlib import Path

import harness
import jobs

sys.path.append(str(harness.ROOT / "tests" / "mpi"))
import scenes  # noqa: E402
import script  # noqa: E402

JOURNAL_HEADER, BLOCK_HEADER = 512, 24
MOST_BYTES = 60_000


def pack(journal):
    data = journal.read_bytes()
    packed = data[:JOURNAL_HEADER]
    for at in range(jobs.BLOCK, len(data), jobs.BLOCK):
        (used,) = struct.unpack_from("<I", data, at + 12)
        packed += data[at:at + 16] + bytes(8) + data[at + BLOCK_HEADER:at + BLOCK_HEADER + used]
    return packed


def with_sites_at_zero(seed):
    """A call that returns there would lie before the binary. The sizes are those of records.h."""
    site, fixed, tailed = 4, {1: 12, 4: 16, 6: 8, 7: 12}, {2: 7, 3: 25, 5: 10}
    seed, at = bytearray(seed), JOURNAL_HEADER + BLOCK_HEADER
    end = at + struct.unpack_from("<I", seed, JOURNAL_HEADER + 12)[0]
    while at < end:
        kind = seed[at]
        if kind == site:
            seed[at + 8:at + 16] = bytes(8)
        at += fixed.get(kind) or tailed[kind] + struct.unpack_from("<H", seed, at + 4)[0]
    return seed


def record(folder, command):
    """With a launch file and no watcher, nobody seals the journals."""
    launch = folder / "journals" / "1-seed.0"
    launch.mkdir(parents=True, exist_ok=True)
    (launch / "launch").write_bytes(bytes(8192))
    harness.run(command, status=None, cwd=folder,
                env={"LD_PRELOAD": str(jobs.LIBRARY), "WEFT_LAUNCH": str(launch),
                     "WEFT_CALLERS": "2", "OMP_CANCELLATION": "true", "OMP_MAX_ACTIVE_LEVELS": "3",
                     "KMP_TEAMS_THREAD_LIMIT": "16"})
    for journal in launch.glob("*.journal"):
        yield pack(journal)
        journal.unlink()


def all_of_mpi(folder):
    ranks = [script.Rank(number) for number in range(script.RANKS)]
    for rank in ranks:
        for rank.scene, scene in scenes.SCENES.items():
            scene(rank)
            scenes.barrier(rank)
    script.write(folder / "scenes.c", "c", ranks)
    return harness.program(folder / "scenes.c", "-O0", "-w", compiler="gcc", mpi=True, openmp=False)


def commands(folder):
    for name in ("tasks.c", "teams.c", "work.c", "marks.c", "sets.c"):
        source = harness.ROOT / "tests" / "openmp" / "programs" / name
        program = harness.program(source, "-fopenmp-version=51")
        for scene in re.findall(r"SCENE\((\w+)\)", source.read_text()) or [""]:
            yield [program, scene]
    yield [*harness.MPIRUN, "-n", script.RANKS, all_of_mpi(folder)]
    yield [*harness.MPIRUN, "-n", 2, jobs.victim(mpi=True), folder / "counts", 1, "kill"]
    yield [harness.offload_program("device/constructs.c")]
    yield [harness.offload_program("device/nowait.c")]


def main():
    corpus = Path(sys.argv[1])
    corpus.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        seeds = [seed for command in commands(Path(name)) for seed in record(Path(name), command)
                 if len(seed) <= MOST_BYTES]
    assert len(seeds) > 20
    (corpus / "seed-wild-sites").write_bytes(with_sites_at_zero(seeds[0]))
    for number, seed in enumerate(seeds):
        # Looking up lines is slow, so most seeds name programs that are not there.
        seed = seed.replace(b"/programs/", b"/no-such-/") if number % 8 else seed
        (corpus / f"seed-{number}").write_bytes(seed.replace(b"/usr/lib/", b"/no-such/"))


if __name__ == "__main__":
    main()

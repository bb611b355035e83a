"""ViTE opens merged archives, and draws their rows, regions and messages."""
import re

import harness
import tour


def draw(directory):
    """The picture's texts, and how many rectangles and lines it has."""
    harness.weft("merge", directory)
    picture = directory / "picture.svg"
    log = harness.run(["xvfb-run", "-a", "vite", directory / "merged/traces.otf2", "-e", picture],
                      env={"HOME": str(directory)})
    assert "0 errors and 0 warnings were found" in log.stdout + log.stderr
    svg = picture.read_text()
    return re.findall(r">([^<]+)</text>", svg), svg.count("<rect"), svg.count("<line")


def test_the_example(tmp_path):
    ranks, steps, blocks = 2, 5, 8
    harness.trace(tmp_path, harness.program("../examples/stencil.c", "-lm", mpi=True), steps,
                  ranks=ranks)
    texts, rectangles, _ = draw(tmp_path)
    for rank in range(ranks):
        assert {f"MPI Rank {rank}_{rank}", f"OMP thread 1_{1 << 32 | rank}"} <= set(texts)
    assert rectangles > ranks * steps * blocks


def test_devices_have_rows(tmp_path):
    tour.trace(tmp_path / "trace")
    texts, _, _ = draw(tmp_path / "trace")
    assert sum(text.startswith("Device 0") for text in texts) >= tour.RANKS

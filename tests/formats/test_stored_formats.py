"""Traces that released versions of weft have written must open whole in this one.

Each format-N.tar.xz holds one run of views/programs/tour.c, traced by the release that introduced
journal format N: its journals in unsealed/, and in sealed/ the archives made of them."""
import sys
import tarfile
from pathlib import Path

import pytest

import archive
import harness

sys.path.append(str(harness.ROOT / "tests" / "views"))
import tour  # noqa: E402

STORED = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


@pytest.fixture(params=STORED, ids=lambda path: path.name)
def stored(request, tmp_path):
    with tarfile.open(request.param) as packed:
        packed.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize("form", ["sealed", "unsealed"])
def test_the_trace_has_what_the_program_did(stored, form):
    harness.weft("check", stored / form)
    report = harness.report(stored / form)
    rounds = tour.RANKS * tour.ROUNDS
    assert report["complete"]
    assert (report["teams"]["parallel_regions"], report["tasks"]["completed"],
            report["tasks"]["dependences"], report["devices"]["kernels"]) == (
                rounds, 3 * rounds, rounds, rounds)
    assert sorted((row["send_rank"], row["receive_rank"], row["bytes"], row["tag"])
                  for row in harness.table(stored / form, "messages")) == tour.messages()
    for command in "paraver", "perfetto":
        assert harness.weft(command, stored / form).stderr == ""


def test_the_journals_seal_to_no_fewer_events_than_they_did(stored):
    def events(form):
        return [(event.rank, event.thread, event.time, event.kind)
                for event in archive.merged(stored / form).events]

    assert set(events("sealed")) <= set(events("unsealed"))

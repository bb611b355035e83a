"""Real programs compute the same when traced, and the trace has the messages that Open MPI counts.

compare.py does the same for more programs and longer inputs.
"""
import collections

import pytest

import applications
import archive
import harness

RANKS = 3


@pytest.mark.parametrize("name", ["lammps", "mpi4py"])
def test_results_and_messages(tmp_path, name):
    application = applications.APPLICATIONS[name]
    command = application.prepare(tmp_path, application.short, RANKS)
    env = applications.environment(application)
    untraced = harness.run([*harness.MPIRUN, "-n", RANKS, *command], cwd=tmp_path,
                           env={**env, **applications.monitoring(tmp_path)})
    traced = harness.trace(tmp_path / "trace", *command, ranks=RANKS, cwd=tmp_path, env=env)
    expected = application.results(tmp_path, untraced.stdout)
    assert len(expected) >= 3 and application.results(tmp_path, traced.stdout) == expected

    messages, volume = collections.Counter(), collections.Counter()
    for event in archive.merged(tmp_path / "trace").of_kind("MpiSend", "MpiIsend"):
        pair = event.rank, event.communicator.group.members[event.receiver]._ref
        messages[pair] += 1
        volume[pair] += event.msg_length
    assert messages and (messages, volume) == applications.monitored(tmp_path)
    counts = harness.report(tmp_path / "trace")["messages"]
    assert (counts["matched"], counts["unmatched"]) == (messages.total(), 0)

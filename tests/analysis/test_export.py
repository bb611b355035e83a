"""The tables join on their ids, and users' names stay text in them."""
import collections
import json
import re
import sqlite3

import pytest

import harness

TABLES = ["states", "messages", "tasks", "dependences", "device_ops", "regions", "teams"]


@pytest.fixture(scope="module")
def query(linked):
    database = sqlite3.connect(":memory:")
    for name in TABLES:
        rows = harness.table(linked.directory, name)
        database.execute(f"create table {name} ({', '.join(rows[0])})")
        database.executemany(f"insert into {name} values ({', '.join('?' * len(rows[0]))})",
                             [list(row.values()) for row in rows])
    return lambda statement: sorted(database.execute(statement))


def test_a_message_leads_to_its_call_task_and_team(linked, query):
    call, team = linked.facts["exchange"][0], linked.facts["team"][0]
    assert query("""
        select send_rank, receive_rank, tag, bytes, call.line, label, size, construct.line
        from messages
        join regions call on call.region = send_region
        join tasks on tasks.rank = send_rank and task = send_task
        join teams using (rank, team)
        join regions construct on construct.region = teams.region""") == [
        (rank, 1 - rank, 5, 100, call, "exchange", 2, team) for rank in range(2)]


def test_a_kernel_leads_to_its_task_and_that_ones_predecessor(query):
    assert query("""
        select device_ops.rank, own.label, earlier.label from device_ops
        join tasks own using (rank, task)
        join dependences on dependences.rank = own.rank and successor = own.task
        join tasks earlier on earlier.rank = own.rank and earlier.task = predecessor
        where kind = 'kernel'""") == [(rank, "offload", "exchange") for rank in range(2)]
    assert query("select bytes from device_ops where kind = 'to_device'") == [(4096,)] * 2


def test_states_tile_each_thread_and_add_up_to_the_report(linked):
    ends, totals = {}, collections.Counter()
    for row in harness.table(linked.directory, "states"):
        assert ends.get((row["rank"], row["thread"]), row["begin_ns"]) == row["begin_ns"]
        ends[row["rank"], row["thread"]] = row["end_ns"]
        totals[row["state"]] += row["end_ns"] - row["begin_ns"]
    expected = harness.report(linked.directory)["states_ns"]
    for state in "mpi", "barrier", "device_wait", "runtime":
        assert totals[state] == expected[state] > 0


def test_a_formula_stays_text(linked, query):
    expected = {("'" * (name[0] in "=+-@") + name,) for name in linked.names}
    assert set(query("select name from regions where kind = 'user'")) == expected
    assert set(query("select label from tasks")) == expected | {("exchange",), ("offload",)}


def test_graphviz_draws_each_task_and_edge(linked):
    drawn = json.loads(harness.run(
        ["dot", "-Tjson"], input=harness.weft("export", linked.directory, "graph").stdout).stdout)
    labels = [next(step["text"] for step in node["_ldraw_"] if "text" in step)
              for node in drawn["objects"]]
    assert sorted(labels) == sorted(2 * ["exchange", "offload", *(
        re.sub("[\n\x1b]", " ", name) for name in linked.names)])
    assert [(labels[edge["tail"]], labels[edge["head"]]) for edge in drawn["edges"]] == [
        ("exchange", "offload")] * 2


def test_json_keeps_names_and_text_cannot_steer_a_terminal(linked):
    assert {row["name"] for row in harness.report(linked.directory)["regions"]
            if row["kind"] == "user"} == set(linked.names)
    text = harness.weft("report", linked.directory, "--all").stdout
    assert "größe ✓" in text and "\x1b" not in text


def test_the_text_fits_one_screen_and_starts_with_findings(linked):
    lines = harness.weft("report", linked.directory).stdout.splitlines()
    assert len(lines) <= 50 and max(map(len, lines)) <= 100
    assert lines[0].startswith("Findings") and lines[1].startswith("  1. ")


def test_every_json_key_and_column_is_documented(linked):
    def keys(value):
        if isinstance(value, list):
            return set().union(*map(keys, value))
        return set(value).union(*map(keys, value.values())) if isinstance(value, dict) else set()

    report = harness.report(linked.directory)
    report["subsystems_ns"] = {}
    used = keys(report) | keys(json.loads(harness.weft("compare", *[linked.directory] * 2,
                                                       "--json").stdout))
    for name in TABLES:
        used |= set(harness.table(linked.directory, name)[0])
    pages = "".join((harness.ROOT / "docs" / name).read_text()
                    for name in ("report.md", "scripting.md"))
    assert used <= set(re.findall(r"\w+", " ".join(re.findall("`([^`\n]+)`", pages))))


def test_a_wrong_table_gets_the_choices(linked):
    message = harness.weft("export", linked.directory, "mesages", status=2).stderr
    assert all(name in message for name in TABLES)


def test_a_file_of_the_user_is_not_overwritten(linked, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    assert str(notes) in harness.weft("export", linked.directory, "tasks", "-o", notes,
                                      status=1).stderr
    assert notes.read_text() == "mine"

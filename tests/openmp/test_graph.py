"""Random task programs get back their own dependence graph."""
import dataclasses
import itertools
import random

import pytest

import archive

ADDRESSES = 4
SHARED_KINDS = ["in", "mutexinoutset", "inoutset"]


@dataclasses.dataclass
class Task:
    name: str
    accesses: list  # of (kind, address); the address of omp_all_memory is None
    clause: str
    children: list

    def kind_at(self, address):
        kinds = {kind for kind, at in self.accesses if at in (address, None)}
        if len(kinds) == 1 and kinds <= set(SHARED_KINDS):
            return kinds.pop()
        return "out" if kinds else None


def must_follow(later, earlier):
    """OpenMP's rule: two accesses to an address are ordered unless they share it alike."""
    kinds = [(later.kind_at(address), earlier.kind_at(address)) for address in range(ADDRESSES)]
    return any(a and b and (a != b or a == "out") for a, b in kinds)


def generate(rng, names, kinds, clauses, depth=0):
    tasks = []
    for _ in range(rng.randint(1, 6) if depth else 40):
        # Runs of one kind make the sets that join nodes stand for.
        if not tasks or rng.random() < 0.3:
            usual = (rng.choice(kinds), rng.randrange(ADDRESSES))
        accesses = [usual] + [(rng.choice(kinds), rng.randrange(ADDRESSES))
                              for _ in range(rng.choice([0, 0, 0, 1, 2]))]
        if rng.random() < 0.1:
            accesses = [("inout", None)] if "inoutset" in kinds and rng.random() < 0.4 else []
        clause = rng.choice(["", "", "", "", *clauses])
        is_parent = depth < 2 and rng.random() < 0.12
        # LLVM 19 can hang, also untraced, if a task that holds such a mutex leaves its thread.
        if any(kind == "mutexinoutset" for kind, _ in accesses):
            clause, is_parent = clause if clause == "if(0)" else "", False
        children = generate(rng, names, kinds, clauses, depth + 1) if is_parent else []
        tasks.append(Task(f"t{next(names)}", accesses, clause, children))
    return tasks


def drop_sets_beside_in(tasks):
    """Also untraced, libgomp 16 ignores `inoutset` where the task has the address as `in` too."""
    for task in tasks:
        task.accesses = [(kind, at) for kind, at in task.accesses
                         if kind != "inoutset" or ("in", at) not in task.accesses]
        drop_sets_beside_in(task.children)


def code(tasks, parent):
    for task in tasks:
        depends = " ".join(
            f"depend({kind}: {'omp_all_memory' if at is None else f'cells[{parent}][{at}]'})"
            for kind, at in task.accesses)
        if task.clause == "detach":
            yield f"omp_event_handle_t {task.name};"
        clause = f"detach({task.name})" if task.clause == "detach" else task.clause
        yield f"#pragma omp task {depends} {clause}"
        yield f'{{ weft_task_label("{task.name}");'
        yield from code(task.children, task.name[1:])
        if task.clause == "detach":
            yield f"fulfil_somehow({task.name}, {task.name[1:]});"
        yield "}"
        if int(task.name[1:]) % 13 == 0:
            yield "#pragma omp taskwait"


def closure(edges):
    reach = {}
    for task, predecessors in edges.items():
        reach[task] = set(predecessors).union(*(reach[each] for each in predecessors))
    return reach


def check_siblings(tasks, parent, recorded):
    names = {task.id: name for name, task in recorded.items()}
    expected = {task.name: {earlier.name for earlier in tasks[:i] if must_follow(task, earlier)}
                for i, task in enumerate(tasks)}
    found = {task.name: {names[each] for each in recorded[task.name].predecessors}
             for task in tasks}
    assert all(found[name] <= expected[name] for name in found)
    assert closure(found) == closure(expected)
    for task in tasks:
        assert names.get(recorded[task.name].parent) == parent
        assert bool(recorded[task.name].flags & archive.UNTIED) == (task.clause == "untied")
        assert ("fulfilled" in recorded[task.name].moments) == (task.clause == "detach")
        check_siblings(task.children, task.name, recorded)


@pytest.mark.parametrize("compiler", ["clang", "gcc", "gcc-12"])
@pytest.mark.parametrize("seed", range(12))
def test_a_random_program_gets_back_its_graph(record, compiler, tmp_path, seed):
    # GCC 12 has neither inoutset nor omp_all_memory.
    kinds = ["in", "in", "out", "inout", "mutexinoutset"]
    kinds += ["inoutset"] * 2 if compiler != "gcc-12" else []
    clauses = ["untied", "if(0)", "detach"]
    # Also untraced, libgomp ignores the event of a predecessor that an if(0) task has to run.
    if compiler != "clang":
        del clauses[1 + seed % 2]
    # LLVM 19 can lose a mutexinoutset task, also untraced, in a program with detached tasks.
    elif seed % 2:
        kinds.remove("mutexinoutset")
    else:
        clauses.remove("detach")
    names = itertools.count(1)
    tasks = generate(random.Random(seed), names, kinds, clauses)
    if compiler == "gcc":
        drop_sets_beside_in(tasks)
    body = tmp_path / "body.h"
    body.write_text("\n".join(code(tasks, 0)))
    run = record("graph.c", compiler=compiler, flags=[f'-DBODY="{body}"'],
                 env={"OMP_NUM_THREADS": str(2 + seed % 3)})
    recorded = run.archive.labelled()
    assert len(recorded) == len(run.archive.tasks) == next(names) - 1
    check_siblings(tasks, None, recorded)
    assert run.report()["tasks"]["created"] == len(recorded)


def test_a_set_after_a_set_costs_their_sum_and_counts_their_product(record, compiler):
    run = record("sets.c", compiler=compiler)
    earlier, later = len(run.facts["earlier"]), len(run.facts["later"])
    tasks = list(run.archive.tasks.values())
    assert all(task.predecessors == {each.id for each in tasks[:earlier]}
               for task in tasks[earlier:earlier + later])
    # The last task has more dependences than one record of the journal holds.
    assert tasks[-1].predecessors == {each.id for each in tasks[earlier:-1]}
    records = len(run.archive.parameters("after")) + len(run.archive.parameters("join"))
    assert records == earlier + later + later
    assert run.report()["tasks"]["dependences"] == earlier * later + later


# Above 40,960 addresses the sealer reads ahead in the journal.
@pytest.mark.parametrize("compiler, flags", [("gcc", []), ("gcc-12", []),
                                             ("clang", ["-DTASKS=70000"])])
def test_each_of_thousands_of_addresses_keeps_its_last_writer(record, compiler, flags):
    run = record("scattered.c", compiler=compiler, flags=flags)
    writers = {}
    for task, cell in zip(run.archive.tasks.values(), run.facts["cell"], strict=True):
        assert task.predecessors == writers.get(cell, set())
        writers[cell] = {task.id}

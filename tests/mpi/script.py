"""Writes one MPI program in each of the four bindings, with the records that each call must leave.

A scene is a function of a Rank. `rank.Send(...)` adds a call, and `.leaves(...)` its records.
Peers and roots in records are world ranks; communicators and windows go by their names.
"""
import collections
import dataclasses

RANKS = 4
BINDINGS = ["c", "mpif.h", "use mpi", "use mpi_f08"]
POOL = 40000
HANDLES = ["Comm", "Group", "Request", "Message", "Win", "File", "Datatype"]
SLOTS = 1000

Text = collections.namedtuple("Text", "c fortran")


def constant(name):
    return Text(f"MPI_{name}", f"MPI_{name}")


def address(number):
    return Text(str(number), f"{number}_MPI_ADDRESS_KIND")


def offset(number):
    return Text(str(number), f"{number}_MPI_OFFSET_KIND")


@dataclasses.dataclass
class Variable:
    kind: str
    index: int
    count: int = None  # of an array
    by_address: bool = False

    @property
    def out(self):
        return dataclasses.replace(self, by_address=True)

    def __getitem__(self, at):
        return Variable(self.kind, self.index + at)

    @property
    def c(self):
        return f"{'&' if self.by_address or self.count else ''}all_{self.kind}[{self.index}]"

    @property
    def fortran(self):
        last = f":{self.index + self.count - 1}" if self.count else ""
        return f"all_{self.kind}({self.index}{last})"


def render(value, language):
    in_c = language == "c"
    if isinstance(value, bool):
        return str(int(value)) if in_c else f".{str(value).lower()}."
    if isinstance(value, int):
        return str(value)
    if isinstance(value, str):
        return f'"{value}"'
    return getattr(value, language)


def declare(name, items, binding):
    """An array that outlives the non-blocking call that it is given to."""
    handle = "type(MPI_Datatype)" if binding == "use mpi_f08" else "integer"
    kind = (Text("int", "logical") if isinstance(items[0], bool)
            else Text("int", "integer") if isinstance(items[0], int)
            else Text("MPI_Aint", "integer(MPI_ADDRESS_KIND)") if items[0].c.isdigit()
            else Text("MPI_Datatype", handle))
    values = ", ".join(render(item, "c" if binding == "c" else "fortran") for item in items)
    return (f"{kind.c} {name}[] = {{{values}}};" if binding == "c"
            else f"{kind.fortran} :: {name}({len(items)}) = [{values}]")


@dataclasses.dataclass
class Call:
    scene: str
    name: str
    arguments: list
    records: tuple = ()
    condition: Variable = None

    def leaves(self, *records):
        self.records = records
        return self

    def until(self, condition):
        """Repeats the call until it has set the flag or the count."""
        self.condition = condition
        return self

    def text(self, language):
        words = [render(argument, language) for argument in self.arguments]
        if language == "c":
            call = f"{self.name}({', '.join(words)});"
            return f"do {call} while (!{self.condition.c});" if self.condition else call
        call = f"call {self.name}({', '.join([*words, 'error'])})"
        # With `use mpi`, gfortran 12 gives some calls the line of the block around them.
        if not self.condition:
            return f"if (error == 0) {call}"
        test = self.condition.fortran + ("" if self.condition.kind == "flag" else " /= 0")
        return f"do; {call}; if ({test}) exit; end do"


class Rank:
    def __init__(self, number):
        self.number, self.calls, self.scene = number, [], None
        self.communicators = {}  # name to world ranks
        self.arrays = {}
        self._used = collections.Counter()

    def new(self, kind, count=None):
        variable = Variable(kind, self._used[kind], count)
        self._used[kind] += count or 1
        assert self._used[kind] <= (POOL if kind == "data" else SLOTS)
        return variable

    def buffer(self, count=64):
        return self.new("data", count)

    def name(self, comm, name, members):
        self.Comm_set_name(comm, name)
        self.communicators[name] = list(members)

    def _keep(self, items):
        name = f"array_{self.number}_{len(self.arrays)}"
        self.arrays[name] = items
        return Text(name, name)

    def __getattr__(self, name):
        def add(*arguments):
            arguments = [self._keep(item) if isinstance(item, list) else item for item in arguments]
            self.calls.append(Call(self.scene, name if "MPIX" in name else f"MPI_{name}",
                                   arguments))
            return self.calls[-1]
        return add


def c_frame(extensions, arrays):
    head = ["#include <mpi.h>", *(["#include <mpi-ext.h>"] if extensions else []),
            "#include <stdio.h>",
            *(f"MPI_{kind} all_{kind}[{SLOTS}];" for kind in HANDLES),
            f"int all_data[{POOL}], all_int[{SLOTS}], all_flag[{SLOTS}];",
            *arrays, "void *base;", "MPI_Status status;", "int main(void) {", "int rank;",
            "MPI_Init(NULL, NULL);", "MPI_Comm_rank(MPI_COMM_WORLD, &rank);",
            f"for (int i = 0; i < {POOL}; i++) all_data[i] = (i + 7 * rank) % 100;"]
    tail = ["long sum = 0;", f"for (int i = 0; i < {POOL}; i++) sum += (long)i * all_data[i];",
            'printf("%d %ld\\n", rank, sum);', "MPI_Finalize();", "}"]
    return head, "if (rank == {}) {{", "}", tail


def fortran_frame(binding, extensions, arrays):
    modern = binding == "use mpi_f08"
    if binding == "mpif.h":
        head = ["implicit none", "include 'mpif.h'", *["include 'mpif-ext.h'"] * extensions]
    else:
        head = ["use iso_c_binding", binding, *[f"{binding}_ext"] * extensions, "implicit none"]
    head += [*(f"{f'type(MPI_{kind})' if modern else 'integer'} :: all_{kind}(0:{SLOTS})"
               for kind in HANDLES),
             f"integer, save, asynchronous :: all_data(0:{POOL - 1})",
             f"integer :: all_int(0:{SLOTS}), rank, error, i", f"logical :: all_flag(0:{SLOTS})",
             "integer(MPI_ADDRESS_KIND) :: base" if binding == "mpif.h" else "type(c_ptr) :: base",
             "type(MPI_Status) :: status" if modern else "integer :: status(MPI_STATUS_SIZE)",
             *arrays, "call MPI_Init(error)", "call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)",
             f"do i = 0, {POOL - 1}; all_data(i) = mod(i + 7 * rank, 100); end do"]
    tail = [f"print '(i0, 1x, i0)', rank, sum([(int(i, 8) * all_data(i), i = 0, {POOL - 1})])",
            "call MPI_Finalize(error)", "end"]
    return head, "if (rank == {}) then", "end if", tail


def write(path, binding, ranks):
    """Writes the program, and returns the call for each line."""
    extensions = any("MPIX" in call.name for call in ranks[0].calls)
    arrays = [declare(*array, binding) for rank in ranks for array in rank.arrays.items()]
    lines, opening, closing, tail = (c_frame(extensions, arrays) if binding == "c"
                                     else fortran_frame(binding, extensions, arrays))
    calls = {}
    for rank in ranks:
        lines.append(opening.format(rank.number))
        for call in rank.calls:
            lines.append(call.text("c" if binding == "c" else "fortran"))
            calls[rank.number, len(lines)] = call
        lines.append(closing)
    path.write_text("\n".join([*lines, *tail, ""]))
    return calls

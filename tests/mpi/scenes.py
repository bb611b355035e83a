"""What each MPI function must leave in the trace, by the standard and by Score-P's conventions."""
import implementation
from script import RANKS, Text, address, constant, offset

WORLD, SELF, NO_INFO = constant("COMM_WORLD"), constant("COMM_SELF"), constant("INFO_NULL")
INT, NO_TYPE, SUM = Text("MPI_INT", "MPI_INTEGER"), constant("DATATYPE_NULL"), constant("SUM")
ANY_SOURCE, ANY_TAG, NOBODY = constant("ANY_SOURCE"), constant("ANY_TAG"), constant("PROC_NULL")
IGNORE, IGNORE_ALL = constant("STATUS_IGNORE"), constant("STATUSES_IGNORE")
IN_PLACE, STATUS, BASE = constant("IN_PLACE"), Text("&status", "status"), Text("&base", "base")
W = "MPI_COMM_WORLD"
POSTED, SENT, BEGUN = ("MpiIrecvRequest",), ("MpiIsendComplete",), ("MpiCollectiveBegin",)
REQUESTED = ("NonBlockingCollectiveRequest",)
SCENES = {}


def scene(function):
    SCENES[function.__name__] = function
    return function


def ring(rank):
    return (rank.number - 1) % RANKS, (rank.number + 1) % RANKS


def collective(operation, comm=W, root=None, sent=0, received=0):
    return BEGUN, ("MpiCollectiveEnd", operation, comm, root, sent, received)


def barrier(rank):
    rank.Barrier(WORLD).leaves(*collective("BARRIER"))


@scene
def send_modes(rank):
    left, right = ring(rank)
    rank.Buffer_attach(rank.new("int", 500), 2000)
    for tag, mode in enumerate(["send", "bsend", "ssend", "rsend"] * 3):
        requests, count = rank.new("Request", 2), tag + 1
        rank.Irecv(rank.buffer(), 64, INT, left, tag, WORLD, requests[0].out).leaves(POSTED)
        barrier(rank)
        arguments = (rank.buffer(), count, INT, right, tag, WORLD)
        message = (right, W, tag, 4 * count)
        if tag < 4:
            getattr(rank, mode.capitalize())(*arguments).leaves(("MpiSend", *message))
        elif tag < 8:
            getattr(rank, f"I{mode}")(*arguments, requests[1].out).leaves(("MpiIsend", *message))
        else:
            getattr(rank, f"{mode.capitalize()}_init")(*arguments, requests[1].out)
            rank.Start(requests[1].out).leaves(("MpiIsend", *message))
        rank.Wait(requests[0].out, STATUS).leaves(("MpiIrecv", left, W, tag, 4 * count))
        if tag >= 4:
            rank.Wait(requests[1].out, IGNORE).leaves(SENT)
        if tag >= 8:
            rank.Request_free(requests[1].out)


@scene
def wildcards_and_derived_types(rank):
    left, right = ring(rank)
    vector, request = rank.new("Datatype"), rank.new("Request")
    rank.Type_vector(3, 2, 5, INT, vector.out)
    rank.Type_commit(vector.out)
    rank.Isend(rank.buffer(), 2, vector, right, 40 + rank.number, WORLD, request.out).leaves(
        ("MpiIsend", right, W, 40 + rank.number, 48))
    rank.Type_free(vector.out)
    rank.Recv(rank.buffer(), 64, INT, ANY_SOURCE, ANY_TAG, WORLD, IGNORE).leaves(
        ("MpiRecv", left, W, 40 + left, 48))
    rank.Wait(request.out, IGNORE).leaves(SENT)


@scene
def exchanges(rank):
    left, right = ring(rank)
    rank.Sendrecv(rank.buffer(), 1 + rank.number, INT, right, 1, rank.buffer(), 64, INT,
                  ANY_SOURCE, 1, WORLD, IGNORE).leaves(
        ("MpiSend", right, W, 1, 4 + 4 * rank.number), ("MpiRecv", left, W, 1, 4 + 4 * left))
    rank.Sendrecv_replace(rank.buffer(), 5, INT, left, 2, right, ANY_TAG, WORLD, STATUS).leaves(
        ("MpiSend", left, W, 2, 20), ("MpiRecv", right, W, 2, 20))
    rank.Sendrecv(rank.buffer(), 0, INT, 0, 3, rank.buffer(), 1, INT, 0, 3, SELF, IGNORE).leaves(
        ("MpiSend", rank.number, "MPI_COMM_SELF", 3, 0),
        ("MpiRecv", rank.number, "MPI_COMM_SELF", 3, 0))


@scene
def waits_and_tests(rank):
    left, right = ring(rank)
    for tag, name in enumerate(["Test", "Waitall", "Testall", "Waitany", "Testany", "Waitsome",
                                "Testsome"]):
        # The first request is inactive, so the one that completes is not at index 0.
        requests, flag, number = rank.new("Request", 2), rank.new("flag"), rank.new("int")
        rank.Recv_init(rank.buffer(), 64, INT, left, 99, WORLD, requests[0].out)
        rank.Irecv(rank.buffer(), 64, INT, ANY_SOURCE, tag, WORLD, requests[1].out).leaves(POSTED)
        rank.Send(rank.buffer(), tag, INT, right, tag, WORLD).leaves(
            ("MpiSend", right, W, tag, 4 * tag))
        kind, flags = name[4:], [flag.out] if name.startswith("Test") else []
        call = getattr(rank, name)(*{
            "": (requests[1].out, *flags, IGNORE),
            "all": (2, requests, *flags, IGNORE_ALL),
            "any": (2, requests, number.out, *flags, IGNORE),
            "some": (2, requests, number.out, rank.new("int", 2), IGNORE_ALL)}[kind])
        call.leaves(("MpiIrecv", left, W, tag, 4 * tag)).until(
            number if kind == "some" else flag if flags else None)
        rank.Request_free(requests[0].out)


@scene
def many_requests(rank):
    left, right = ring(rank)
    requests = rank.new("Request", 140)
    for tag in range(70):
        rank.Irecv(rank.buffer(1), 1, INT, left, tag, WORLD, requests[tag].out).leaves(POSTED)
        rank.Isend(rank.buffer(1), 1, INT, right, tag, WORLD, requests[70 + tag].out).leaves(
            ("MpiIsend", right, W, tag, 4))
    rank.Waitall(140, requests, IGNORE_ALL).leaves(
        *[SENT] * 70, *(("MpiIrecv", left, W, tag, 4) for tag in range(70)))


@scene
def persistent_requests(rank):
    left, right = ring(rank)
    requests = rank.new("Request", 2)
    rank.Recv_init(rank.buffer(), 64, INT, left, ANY_TAG, WORLD, requests[0].out)
    rank.Send_init(rank.buffer(), 9, INT, right, 5, WORLD, requests[1].out)
    for _ in range(3):
        rank.Startall(2, requests).leaves(POSTED, ("MpiIsend", right, W, 5, 36))
        rank.Waitall(2, requests, IGNORE_ALL).leaves(SENT, ("MpiIrecv", left, W, 5, 36))
        rank.Waitall(2, requests, IGNORE_ALL)
    rank.Request_free(requests[0].out)
    rank.Request_free(requests[1].out)


@scene
def probes(rank):
    left, right = ring(rank)
    for count in (1, 2, 3):
        rank.Send(rank.buffer(), count, INT, right, 6, WORLD).leaves(
            ("MpiSend", right, W, 6, 4 * count))
    first, second = rank.new("Message"), rank.new("Message")
    flag, request = rank.new("flag"), rank.new("Request")
    rank.Probe(left, 6, WORLD, IGNORE)
    rank.Iprobe(left, 6, WORLD, flag.out, STATUS).until(flag)
    rank.Mprobe(ANY_SOURCE, 6, WORLD, first.out, IGNORE).leaves(POSTED)
    rank.Improbe(left, ANY_TAG, WORLD, flag.out, second.out, STATUS).until(flag).leaves(POSTED)
    rank.Recv(rank.buffer(), 64, INT, left, 6, WORLD, IGNORE).leaves(("MpiRecv", left, W, 6, 12))
    rank.Imrecv(rank.buffer(), 64, INT, second.out, request.out)
    rank.Wait(request.out, IGNORE).leaves(("MpiIrecv", left, W, 6, 8))
    rank.Mrecv(rank.buffer(), 64, INT, first.out, IGNORE).leaves(("MpiIrecv", left, W, 6, 4))


@scene
def cancelled_and_freed_requests(rank):
    left, right = ring(rank)
    request, flag = rank.new("Request"), rank.new("flag")
    for ending in (("Wait", request.out, IGNORE), ("Request_free", request.out)):
        rank.Irecv(rank.buffer(), 1, INT, left, 77, WORLD, request.out).leaves(POSTED)
        rank.Cancel(request.out)
        getattr(rank, ending[0])(*ending[1:]).leaves(("MpiRequestCancelled",))
    rank.Issend(rank.buffer(), 3, INT, right, 7, WORLD, request.out).leaves(
        ("MpiIsend", right, W, 7, 12))
    rank.Request_free(request.out).leaves(SENT)
    rank.Irecv(rank.buffer(), 3, INT, left, 7, WORLD, request.out).leaves(POSTED)
    rank.Request_get_status(request, flag.out, STATUS).until(flag)
    rank.Request_free(request.out).leaves(("MpiIrecv", left, W, 7, 12))


@scene
def nobody_as_peer(rank):
    requests, message = rank.new("Request", 2), rank.new("Message")
    rank.Send(rank.buffer(), 1, INT, NOBODY, 0, WORLD)
    rank.Recv(rank.buffer(), 1, INT, NOBODY, 0, WORLD, IGNORE)
    rank.Isend(rank.buffer(), 1, INT, NOBODY, 0, WORLD, requests[0].out)
    rank.Irecv(rank.buffer(), 1, INT, NOBODY, 0, WORLD, requests[1].out)
    rank.Waitall(2, requests, IGNORE_ALL)
    rank.Mprobe(NOBODY, 0, WORLD, message.out, IGNORE)
    rank.Mrecv(rank.buffer(), 1, INT, message.out, IGNORE)
    first, last = rank.number == 0, rank.number == RANKS - 1
    rank.Sendrecv(rank.buffer(), 1, INT, NOBODY if last else rank.number + 1, 8, rank.buffer(), 1,
                  INT, NOBODY if first else rank.number - 1, 8, WORLD, IGNORE).leaves(
        *[("MpiSend", rank.number + 1, W, 8, 4)] * (not last),
        *[("MpiRecv", rank.number - 1, W, 8, 4)] * (not first))


def in_every_form(rank, name, arguments, root, sent, received, comm=(WORLD, W)):
    """Blocking, non-blocking and persistent. `sent` and `received` count integers."""
    result = (name.removeprefix("Neighbor_").upper(), comm[1], root, 4 * sent, 4 * received)
    request = rank.new("Request")
    getattr(rank, name)(*arguments, comm[0]).leaves(*collective(*result))
    getattr(rank, f"I{name.lower()}")(*arguments, comm[0], request.out).leaves(REQUESTED)
    rank.Wait(request.out, IGNORE).leaves(("NonBlockingCollectiveComplete", *result))


def collective_cases(rank):
    """Arguments that mean nothing on a rank are as invalid as they can be."""
    me, n, buffer = rank.number, RANKS, rank.buffer
    counts, places = [1, 2, 3, 4], [0, 10, 20, 30]
    root, own = me == 2, counts[me]
    kind = INT if root else NO_TYPE
    return [
        ("Barrier", (), None, 0, 0),
        ("Bcast", (buffer(), 3, INT, 2), 2, 3 * n * root, 3),
        ("Gather", (buffer(), 3, INT, buffer(), 3, kind, 2), 2, 3, 3 * n * root),
        ("Gatherv", (buffer(), own, INT, buffer(), counts, places, kind, 2), 2, own, 10 * root),
        ("Scatter", (buffer(), 3, kind, buffer(), 3, INT, 2), 2, 3 * n * root, 3),
        ("Scatterv", (buffer(), counts, places, kind, buffer(), own, INT, 2), 2, 10 * root, own),
        ("Allgather", (buffer(), 3, INT, buffer(), 3, INT), None, 3 * n, 3 * n),
        ("Allgatherv", (buffer(), own, INT, buffer(), counts, places, INT), None, own * n, 10),
        ("Alltoall", (buffer(), 2, INT, buffer(), 2, INT), None, 2 * n, 2 * n),
        ("Alltoallv", (buffer(), counts, places, INT, buffer(), [own] * n, places, INT),
         None, 10, own * n),
        ("Alltoallw", (buffer(), counts, [0, 40, 80, 120], [INT] * n, buffer(), [own] * n,
                       [0, 40, 80, 120], [INT] * n), None, 10, own * n),
        ("Reduce", (buffer(), buffer(), 3, INT, SUM, 2), 2, 3, 3 * n * root),
        ("Allreduce", (buffer(), buffer(), 3, INT, SUM), None, 3 * n, 3 * n),
        ("Reduce_scatter", (buffer(), buffer(), counts, INT, SUM), None, 10, own * n),
        ("Reduce_scatter_block", (buffer(), buffer(), 2, INT, SUM), None, 2 * n, 2 * n),
        ("Scan", (buffer(), buffer(), 3, INT, SUM), None, 3 * (n - me), 3 * (me + 1)),
        ("Exscan", (buffer(), buffer(), 3, INT, SUM), None, 3 * (n - me - 1), 3 * me)]


@scene
def collectives(rank):
    for case in collective_cases(rank):
        in_every_form(rank, *case)


@scene
def persistent_collectives(rank):
    for name, arguments, root, sent, received in collective_cases(rank):
        request = rank.new("Request")
        if name == "Alltoallw":
            continue  # Open MPI's Fortran binding frees the types before the request is started
        getattr(rank, f"{implementation.PERSISTENT_PREFIX}{name}_init")(
            *arguments, WORLD, NO_INFO, request.out)
        # MPICH 4.0 cannot start each of them twice.
        for _ in range(3 if name == "Allreduce" else 1):
            rank.Start(request.out).leaves(REQUESTED)
            rank.Wait(request.out, IGNORE).leaves(("NonBlockingCollectiveComplete", name.upper(),
                                                   W, root, 4 * sent, 4 * received))
        rank.Request_free(request.out)


@scene
def collectives_in_place(rank):
    me, others, buffer = rank.number, RANKS - 1, rank.buffer
    counts, places = [1, 2, 3, 4], [0, 10, 20, 30]
    root, own, stays = me == 2, counts[me], (IN_PLACE, 9, NO_TYPE)

    def mine(count):
        return stays if root else (buffer(), count, INT)

    for name, arguments, *result in [
            ("Gather", (*mine(3), buffer(), 3, INT, 2), 2, 3 * (not root), 3 * others * root),
            ("Gatherv", (*mine(own), buffer(), counts, places, INT, 2), 2, own * (not root),
             7 * root),
            ("Scatter", (buffer(), 3, INT, *mine(3), 2), 2, 3 * others * root, 3 * (not root)),
            ("Allgather", (*stays, buffer(), 3, INT), None, 3 * others, 3 * others),
            ("Allgatherv", (*stays, buffer(), counts, places, INT), None, own * others, 10 - own),
            ("Alltoall", (*stays, buffer(), 2, INT), None, 2 * others, 2 * others),
            ("Reduce", (mine(3)[0], buffer(), 3, INT, SUM, 2), 2, 3 * (not root),
             3 * others * root),
            ("Allreduce", (IN_PLACE, buffer(), 3, INT, SUM), None, 3 * others, 3 * others)]:
        in_every_form(rank, name, arguments, *result)


def use(rank, comm, name, members, remote=None):
    """Names a communicator, sends a message through it and frees it."""
    rank.name(comm, name, members)
    group = [member for member in members if member not in (remote or [])]
    own, peers = group.index(rank.number), remote or members
    to, source = (own + 1) % len(peers), (own - 1) % len(peers)
    rank.Sendrecv(rank.buffer(1), 1, INT, to, 0, rank.buffer(1), 1, INT, source, 0, comm,
                  IGNORE).leaves(("MpiSend", peers[to], name, 0, 4),
                                 ("MpiRecv", peers[source], name, 0, 4))
    rank.Comm_free(comm.out).leaves(("CommDestroy", name), *collective("DESTROY_HANDLE", name))


def creation(name, parent=W):
    return (*[("CommCreate", name)] * bool(name), *collective("CREATE_HANDLE", parent))


@scene
def communicators(rank):
    me, everyone, comm = rank.number, range(RANKS), rank.new("Comm")
    for name, *arguments in [("Comm_dup",), ("Comm_dup",), ("Comm_dup_with_info", NO_INFO),
                             ("Comm_split_type", constant("COMM_TYPE_SHARED"), 0, NO_INFO)]:
        label = f"{name} {len(rank.communicators)}"
        getattr(rank, name)(WORLD, *arguments, comm.out).leaves(*creation(label))
        use(rank, comm, label, everyone)

    request = rank.new("Request")
    rank.Comm_idup(WORLD, comm.out, request.out).leaves(REQUESTED)
    rank.Wait(request.out, IGNORE).leaves(
        ("CommCreate", "idup"), ("NonBlockingCollectiveComplete", "CREATE_HANDLE", W, None, 0, 0))
    use(rank, comm, "idup", everyone)

    half, name, members = rank.new("Comm"), f"half {me % 2}", [2 + me % 2, me % 2]
    rank.Comm_split(WORLD, me % 2, -me, half.out).leaves(*creation(name))
    rank.Comm_dup(half, comm.out).leaves(*creation(f"copy of {name}", name))
    use(rank, comm, f"copy of {name}", members)
    use(rank, half, name, members)
    rank.Comm_dup(SELF, comm.out).leaves(*creation(f"alone {me}", "MPI_COMM_SELF"))
    use(rank, comm, f"alone {me}", [me])

    whole, some = rank.new("Group"), rank.new("Group")
    rank.Comm_group(WORLD, whole.out)
    rank.Group_incl(whole, 3, [3, 0, 2], some.out)
    rank.Comm_create(WORLD, some, comm.out).leaves(*creation(me != 1 and "created"))
    if me != 1:
        use(rank, comm, "created", [3, 0, 2])
        rank.Comm_create_group(WORLD, some, 5, comm.out).leaves(*creation("group", "group"))
        use(rank, comm, "group", [3, 0, 2])


@scene
def intercommunicators(rank):
    me, side = rank.number, rank.number % 2
    half, inter, comm = rank.new("Comm"), rank.new("Comm"), rank.new("Comm")
    local, remote, joint = [side, side + 2], [1 - side, 3 - side], [0, 2, 1, 3]
    rank.Comm_split(WORLD, side, 0, half.out).leaves(*creation(f"side {side}"))
    rank.Intercomm_create(half, 0, WORLD, 1 - side, 9, inter.out).leaves(
        *creation("inter", "inter"))
    root = 1 if side == 0 else constant("ROOT") if me == 3 else NOBODY
    in_every_form(rank, "Bcast", (rank.buffer(), 3, INT, root), None if me == 1 else 3,
                  6 * (me == 3), 3 * (side == 0), (inter, "inter"))
    in_every_form(rank, "Allreduce", (rank.buffer(), rank.buffer(), 3, INT, SUM), None, 6, 6,
                  (inter, "inter"))
    rank.Comm_dup(inter, comm.out).leaves(*creation("copy of inter", "inter"))
    use(rank, comm, "copy of inter", joint, remote)
    rank.Intercomm_merge(inter, side == 0, comm.out).leaves(*creation("merged", "inter"))
    use(rank, comm, "merged", [1, 3, 0, 2])
    use(rank, inter, "inter", joint, remote)
    use(rank, half, f"side {side}", local)


def neighbourhood(rank, comm, name, slots, neighbours):
    counts, places, buffer = [3] * slots, list(range(0, 3 * slots, 3)), rank.buffer
    spaced = (counts, [address(4 * place) for place in places], [INT] * slots)
    for function, *arguments in [
            ("allgather", buffer(), 3, INT, buffer(), 3, INT),
            ("allgatherv", buffer(), 3, INT, buffer(), counts, places, INT),
            ("alltoall", buffer(), 3, INT, buffer(), 3, INT),
            ("alltoallv", buffer(), counts, places, INT, buffer(), counts, places, INT),
            ("alltoallw", buffer(), *spaced, buffer(), *spaced)]:
        if function == "alltoallw" and "Dist" not in name and not implementation.OPEN_MPI:
            continue  # the mpi_f08 of MPICH 4.0 takes every topology for a distributed graph
        in_every_form(rank, f"Neighbor_{function}", arguments, None, 3 * neighbours,
                      3 * neighbours, (comm, name))


@scene
def topologies(rank):
    me, everyone, comm, row = rank.number, range(RANKS), rank.new("Comm"), rank.new("Comm")
    left, right = ring(rank)
    rank.Cart_create(WORLD, 2, [2, 2], [False, False], False, comm.out).leaves(*creation("grid"))
    neighbourhood(rank, comm, "grid", 4, 2)
    rank.Cart_sub(comm, [False, True], row.out).leaves(*creation(f"row {me // 2}", "grid"))
    use(rank, row, f"row {me // 2}", [me // 2 * 2, me // 2 * 2 + 1])
    use(rank, comm, "grid", everyone)
    unweighted = constant("UNWEIGHTED")
    for name, neighbours, arguments in [
            ("Graph_create", 2, (4, [2, 4, 6, 8], [3, 1, 0, 2, 1, 3, 2, 0])),
            ("Dist_graph_create", 1, (1, [me], [1], [right], unweighted, NO_INFO)),
            ("Dist_graph_create_adjacent", 1, (1, [left], unweighted, 1, [right], unweighted,
                                               NO_INFO))]:
        getattr(rank, name)(WORLD, *arguments, False, comm.out).leaves(*creation(name))
        neighbourhood(rank, comm, name, neighbours, neighbours)
        use(rank, comm, name, everyone)


def window_collective(name, operation, *more):
    return ("RmaCollectiveBegin",), ("RmaCollectiveEnd", operation, name), *more


def done(name, count=1):
    return [("RmaOpCompleteNonBlocking", name)] * count


@scene
def active_targets(rank):
    left, right = ring(rank)
    window, name, buffer = rank.new("Win"), "active", rank.buffer
    rank.Win_create(buffer(), address(256), 4, NO_INFO, WORLD, window.out).leaves(
        *window_collective(name, "CREATE_HANDLE", ("RmaWinCreate", name)))
    rank.Win_set_name(window, name)
    rank.Win_fence(0, window).leaves(*window_collective(name, "BARRIER"))
    rank.Put(buffer(), 2, INT, right, address(0), 2, INT, window).leaves(("RmaPut", name, right, 8))
    rank.Put(buffer(), 2, INT, NOBODY, address(0), 2, INT, window)
    rank.Get(buffer(), 3, INT, left, address(8), 3, INT, window).leaves(("RmaGet", name, left, 12))
    rank.Accumulate(buffer(), 4, INT, 0, address(16), 4, INT, SUM, window).leaves(
        ("RmaAtomic", name, 0, "ACCUMULATE", 16, 0))
    rank.Win_fence(0, window).leaves(*window_collective(name, "BARRIER", *done(name, 3)))

    whole, origins, targets = (rank.new("Group") for _ in range(3))
    rank.Comm_group(WORLD, whole.out)
    rank.Group_incl(whole, 1, [left], origins.out)
    rank.Group_incl(whole, 1, [right], targets.out)
    for flag in (None, rank.new("flag")):
        rank.Win_post(origins, 0, window).leaves(("RmaGroupSync", name, left))
        rank.Win_start(targets, 0, window).leaves(("RmaGroupSync", name, right))
        rank.Put(buffer(), 1, INT, right, address(30), 1, INT, window).leaves(
            ("RmaPut", name, right, 4))
        rank.Win_complete(window).leaves(*done(name), ("RmaGroupSync", name, right))
        call = rank.Win_test(window, flag.out).until(flag) if flag else rank.Win_wait(window)
        call.leaves(("RmaGroupSync", name, left))
    rank.Win_free(window.out).leaves(
        *window_collective(name, "DESTROY_HANDLE", ("RmaWinDestroy", name)))


@scene
def passive_targets(rank):
    left, right = ring(rank)
    window, request, name, buffer = rank.new("Win"), rank.new("Request"), "passive", rank.buffer
    rank.Win_allocate(address(256), 4, NO_INFO, WORLD, BASE, window.out).leaves(
        *window_collective(name, "CREATE_HANDLE_AND_ALLOCATE", ("RmaWinCreate", name)))
    rank.Win_set_name(window, name)
    start = (right, address(0))
    rank.Win_lock(constant("LOCK_EXCLUSIVE"), right, 0, window).leaves(
        ("RmaRequestLock", name, right, "EXCLUSIVE"))
    rank.Put(buffer(), 64, INT, *start, 64, INT, window).leaves(("RmaPut", name, right, 256))
    rank.Win_unlock(right, window).leaves(*done(name), ("RmaReleaseLock", name, right))
    barrier(rank)

    rank.Win_lock_all(0, window).leaves(("RmaRequestLock", name, None, "SHARED"))
    rank.Get(buffer(), 1, INT, left, address(60), 1, INT, window).leaves(("RmaGet", name, left, 4))
    rank.Fetch_and_op(buffer(), buffer(), INT, *start, SUM, window).leaves(
        ("RmaAtomic", name, right, "FETCH_AND_ACCUMULATE", 4, 4))
    rank.Win_flush(right, window).leaves(*done(name))
    rank.Win_flush_local(left, window).leaves(*done(name))
    rank.Compare_and_swap(buffer(), buffer(), buffer(), INT, *start, window).leaves(
        ("RmaAtomic", name, right, "COMPARE_AND_SWAP", 8, 4))
    rank.Win_flush_all(window).leaves(*done(name))
    rank.Get_accumulate(buffer(), 2, INT, buffer(), 2, INT, *start, 2, INT, constant("NO_OP"),
                        window).leaves(("RmaAtomic", name, right, "FETCH_AND_ACCUMULATE", 0, 8))
    rank.Win_flush_local_all(window).leaves(*done(name))
    for place, (function, before, after, record) in enumerate([
            ("Rput", (), (), ("RmaPut", name, right, 8)),
            ("Rget", (), (), ("RmaGet", name, right, 8)),
            ("Raccumulate", (), (SUM,), ("RmaAtomic", name, right, "ACCUMULATE", 8, 0)),
            ("Rget_accumulate", (buffer(), 2, INT), (SUM,),
             ("RmaAtomic", name, right, "FETCH_AND_ACCUMULATE", 8, 8))]):
        getattr(rank, function)(*before, buffer(), 2, INT, right, address(10 + 2 * place), 2, INT,
                                *after, window, request.out).leaves(record)
        rank.Wait(request.out, IGNORE).leaves(*done(name))
    rank.Win_sync(window).leaves(("RmaSync", name))
    rank.Win_unlock_all(window).leaves(("RmaReleaseLock", name, None))
    rank.Win_free(window.out).leaves(
        *window_collective(name, "DESTROY_HANDLE_AND_DEALLOCATE", ("RmaWinDestroy", name)))


@scene
def other_windows(rank):
    window = rank.new("Win")
    for name, function, operations, arguments in [
            ("dynamic", rank.Win_create_dynamic, ("", ""), (NO_INFO, WORLD)),
            ("shared", rank.Win_allocate_shared, ("_AND_ALLOCATE", "_AND_DEALLOCATE"),
             (address(64), 4, NO_INFO, WORLD, BASE))]:
        function(*arguments, window.out).leaves(
            *window_collective(name, f"CREATE_HANDLE{operations[0]}", ("RmaWinCreate", name)))
        rank.Win_set_name(window, name)
        rank.Win_free(window.out).leaves(
            *window_collective(name, f"DESTROY_HANDLE{operations[1]}", ("RmaWinDestroy", name)))


@scene
def files(rank):
    file, request, name = rank.new("File"), rank.new("Request"), "shared file.dat"
    access = Text("MPI_MODE_CREATE | MPI_MODE_RDWR", "MPI_MODE_CREATE + MPI_MODE_RDWR")
    rank.File_open(WORLD, name, access, NO_INFO, file.out).leaves(
        ("IoCreateHandle", name, "READ_WRITE"))
    rank.File_set_size(file, offset(20000))
    rank.File_set_view(file, offset(100), INT, INT, "native", NO_INFO)
    own = 1000 * (rank.number + 1)
    for mode in ("write", "read"):
        rank.File_seek(file, offset(own), constant("SEEK_SET")).leaves(
            ("IoSeek", name, own, 100 + 4 * own))
        rank.File_seek_shared(file, offset(0), constant("SEEK_SET")).leaves(
            ("IoSeek", name, 0, 100))
        for count, suffix in enumerate(["", "_at", "_all", "_at_all", "_ordered", "_shared"], 1):
            place = [offset(own + 100 * count)] * ("_at" in suffix)
            together = suffix.endswith(("all", "ordered"))
            # With Open MPI, what these read differs between untraced runs, so it is no result.
            data = rank.buffer() if suffix in ("", "_at") else rank.new("int", 6)
            arguments, ended = (file, *place, data, count, INT), ("IoOperationComplete", name,
                                                                  4 * count)

            def begun(blocks):
                return (("IoOperationBegin", name, mode.upper(), together, blocks, 4 * count,
                         100 + 4 * (own + 100 * count) if place else None),
                        ended if blocks else ("IoOperationIssued", name))

            getattr(rank, f"File_{mode}{suffix}")(*arguments, IGNORE).leaves(*begun(True))
            if suffix != "_ordered":
                getattr(rank, f"File_i{mode}{suffix}")(*arguments, request.out).leaves(
                    *begun(False))
                rank.Wait(request.out, IGNORE).leaves(ended)
            if together:
                getattr(rank, f"File_{mode}{suffix}_begin")(*arguments).leaves(*begun(False))
                getattr(rank, f"File_{mode}{suffix}_end")(file, data, STATUS).leaves(ended)
        rank.File_sync(file).leaves(("IoOperationBegin", name, "FLUSH", True, True, 0, None),
                                    ("IoOperationComplete", name, 0))
        barrier(rank)
    rank.File_close(file.out).leaves(("IoDestroyHandle", name))
    barrier(rank)
    if rank.number == 0:
        rank.File_delete(name, NO_INFO).leaves(("IoDeleteFile", name))

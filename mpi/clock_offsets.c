#include "mpi/clock_offsets.h"

#include "libruntime/thread.h"
#include "mpi/library.h"
#include "mpi/roster.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/timex.h>

/* The fastest message in each direction counts. Times are nanoseconds. */
#define FEWEST_TRIPS 20
#define MOST_TRIPS 300
#define TRIPS_BETWEEN_NAPS 25
#define GOOD_ERROR 1000
#define LONGEST_MEASUREMENT 2000000000
/* A nap is the shorter, so that a rank outwaits its partner's and both are then awake. */
#define LONGEST_SPIN 300000
#define NAP 100000

/* The middle of a round trip on this node's clock and on its parent's, to within `half`. */
struct trip {
    uint64_t own, parents, half;
};

/* None on the node whose clock is the reference. */
struct readings {
    int count;
    struct record_mpi_clock at[2];
};

/* Ranks here are places on the roster, which is also their order in `comm`. */
static struct {
    MPI_Comm comm;
    int *leaders; /* the first rank of each node, then the count of ranks; nullptr on one clock */
    int nodes, node, rank;
} tree;

static void send_to(int rank, const void *data, int size)
{
    PMPI(Send)(data, size, library.byte, rank, 0, tree.comm);
}

static void nap(void)
{
    nanosleep(&(struct timespec){0, NAP}, nullptr);
}

/* Where ranks outnumber cores, a library that spins would make each trip last a time slice. Even
 * ranks that only yield would run between the two that measure, and delay one way of each trip. */
static void await(MPI_Request *request)
{
    uint64_t start = clock_nanoseconds();
    for (int is_done = false; PMPI(Test)(request, &is_done, MPI_STATUS_IGNORE), !is_done;) {
        if (clock_nanoseconds() - start < LONGEST_SPIN)
            sched_yield();
        else
            nap();
    }
}

static void receive_from(int rank, void *data, int size)
{
    MPI_Request request;
    PMPI(Irecv)(data, size, library.byte, rank, 0, tree.comm, &request);
    await(&request);
}

static void meet(void)
{
    MPI_Request request;
    PMPI(Ibarrier)(tree.comm, &request);
    await(&request);
}

/* Between which values the parent's clock was ahead of this one at `time`. */
struct span {
    uint64_t time;
    int64_t least, most;
};

/* What both say. The older one is widened by what the clocks may have drifted since. */
static struct span narrow(struct span older, struct span newer)
{
    int64_t drift = (int64_t)((newer.time - older.time) / CLOCK_DRIFT_DIVISOR) + 1;
    struct span both = {newer.time, MAX(older.least - drift, newer.least),
                        MIN(older.most + drift, newer.most)};
    return older.time && both.least <= both.most ? both : newer;
}

static struct trip ask_time(int parent)
{
    struct trip best = {.half = UINT64_MAX};
    struct span span = {};
    uint64_t start = 0, answer;
    bool goes_on = true;
    for (int trips = 1; goes_on; trips++) {
        /* Waking lets the kernel choose the core anew, in case the parent is on this one. */
        if (trips % TRIPS_BETWEEN_NAPS == 0)
            nap();
        uint64_t before = clock_nanoseconds();
        send_to(parent, &goes_on, sizeof goes_on);
        receive_from(parent, &answer, sizeof answer);
        uint64_t after = clock_nanoseconds(), middle = before + (after - before) / 2;
        span = narrow(span,
                      (struct span){middle, (int64_t)(answer - after), (int64_t)(answer - before)});
        uint64_t half = (uint64_t)(span.most - span.least + 1) / 2;
        if (half < best.half)
            best = (struct trip){middle, middle + (uint64_t)span.least + half, half};
        /* The first trip also waits for the parent to get here. */
        start = start ? start : after;
        goes_on = trips < FEWEST_TRIPS || (best.half > GOOD_ERROR && trips < MOST_TRIPS &&
                                           after - start < LONGEST_MEASUREMENT);
    }
    send_to(parent, &goes_on, sizeof goes_on);
    return best;
}

static void tell_time(int child)
{
    for (bool goes_on; receive_from(child, &goes_on, sizeof goes_on), goes_on;) {
        uint64_t now = clock_nanoseconds();
        send_to(child, &now, sizeof now);
    }
}

/* Adds the parent's offset at the time of a trip. The parent measured that a little earlier, and
 * how far it has drifted since is known only when it has two readings. */
static struct record_mpi_clock reading_of(struct trip trip, const struct readings *parent,
                                          int round)
{
    struct record_mpi_clock own = {trip.own, (int64_t)(trip.parents - trip.own), trip.half};
    if (!parent->count)
        return own;
    const struct record_mpi_clock *first = parent->at, *last = first + 1, *near = first + round;
    uint64_t age = trip.parents - near->nanoseconds;
    own.offset += near->offset;
    own.error += near->error;
    if (parent->count == 2 && last->nanoseconds - first->nanoseconds >= CLOCK_SHORTEST_SPAN) {
        double spans = (double)age / (double)(last->nanoseconds - first->nanoseconds);
        own.offset += (int64_t)(spans * (double)(last->offset - first->offset));
        own.error += (uint64_t)(spans * (double)(first->error + last->error));
    } else {
        own.error += age / CLOCK_DRIFT_DIVISOR;
    }
    return own;
}

static struct readings measure_against(int parent, int round)
{
    static struct trip trips[2];
    struct readings own = {.count = round + 1}, parents;
    trips[round] = ask_time(parent);
    receive_from(parent, &parents, sizeof parents);
    for (int i = 0; i <= round; i++)
        own.at[i] = reading_of(trips[i], &parents, i);
    return own;
}

/* Round 1 also improves the reading of round 0, and so notes both. */
static void measure(int round)
{
    struct readings own = {};
    int leader = tree.leaders[tree.node];
    /* Otherwise an offset could be hours old by the time that it is passed on. */
    meet();
    if (tree.rank != leader)
        receive_from(leader, &own, sizeof own);
    for (int step = 1; tree.rank == leader && step < tree.nodes; step *= 2) {
        if (tree.node < step && tree.node + step < tree.nodes) {
            tell_time(tree.leaders[tree.node + step]);
            send_to(tree.leaders[tree.node + step], &own, sizeof own);
        } else if (tree.node >= step && tree.node < 2 * step) {
            own = measure_against(tree.leaders[tree.node - step], round);
        }
    }
    for (int rank = leader + 1; tree.rank == leader && rank < tree.leaders[tree.node + 1]; rank++)
        send_to(rank, &own, sizeof own);
    for (int i = 0; i < own.count; i++)
        DEFINE(mpi_clock, own.at[i].nanoseconds, own.at[i].offset, own.at[i].error);
    /* Ranks that went on would disturb those that still measure. */
    meet();
}

static void build_tree(const struct roster *roster, int own_index)
{
    int count = (int)roster->count;
    tree.rank = own_index;
    tree.leaders = malloc((2 * (size_t)count + 1) * sizeof(int));
    if (!tree.leaders)
        return;
    int *world_ranks = tree.leaders + count + 1;
    for (int i = 0; i < count; i++) {
        world_ranks[i] = (int)roster->entries[i].rank;
        if (i == 0 || roster->entries[i].clock != roster->entries[i - 1].clock)
            tree.leaders[tree.nodes++] = i;
        if (i == own_index)
            tree.node = tree.nodes - 1;
    }
    tree.leaders[tree.nodes] = count;

    /* Of all ways to make a communicator, only this one leaves the other ranks alone. */
    MPI_Group world, traced;
    PMPI(Comm_group)(library.world, &world);
    PMPI(Group_incl)(world, count, world_ranks, &traced);
    PMPI(Comm_create_group)(library.world, traced, 0, &tree.comm);
    PMPI(Group_free)(&traced);
    PMPI(Group_free)(&world);
}

/* The other ranks may be on nodes that have trace directories of their own. All that those have
 * in common with this one is the time of day. */
static void fall_back_to_calendar(int64_t offset)
{
    struct timex state = {.maxerror = 16000000};
    ntp_adjtime(&state);
    DEFINE(mpi_clock, clock_nanoseconds(), offset, (uint64_t)state.maxerror * 1000);
}

void clock_offsets_start(uint32_t ranks)
{
    uint32_t own_index;
    struct roster *roster = roster_read(ranks, &own_index);
    if (roster && roster->entries[0].clock != roster->entries[roster->count - 1].clock)
        build_tree(roster, (int)own_index);
    else if (roster ? roster->count < ranks : ranks > 1)
        fall_back_to_calendar(roster ? roster->to_calendar : clock_to_calendar());
    free(roster);
    if (tree.leaders)
        measure(0);
}

void clock_offsets_finish(void)
{
    if (!tree.leaders)
        return;
    measure(1);
    PMPI(Comm_free)(&tree.comm);
    free(tree.leaders);
    tree.leaders = nullptr;
}

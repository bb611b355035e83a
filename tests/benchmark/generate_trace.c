/* Writes the rank archives of a made-up hybrid job of any size, and prints its number of events.
 *
 *     generate_trace DIR RANKS THREADS STEPS RANKS_PER_HOST
 *
 * In each step a rank sends 1000 + step bytes to the next one, runs a parallel region in which each
 * thread does a loop and two dependent tasks, waits for its messages, and joins an MPI_Allreduce.
 * Each host's clock is an hour ahead of the one before, and a little faster. */
#include "libtrace/archive/writer.h"
#include "libtrace/format/constructs.h"
#include "libtrace/format/vocabulary.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define START UINT64_C(1000000000)
#define STEP UINT64_C(100000)
#define HOUR UINT64_C(3600000000000)

enum region {
    IRECV,
    ISEND,
    WAITALL,
    ALLREDUCE,
    PARALLEL,
    LOOP,
    CREATE,
    TASK,
    JOIN,
    REGION_COUNT
};

static struct {
    uint32_t ranks, threads, steps, ranks_per_host;
} job;

struct rank {
    uint32_t number, host;
    struct definitions *definitions;
    uint32_t regions[REGION_COUNT], world, team, cpu, after;
};

struct thread {
    const struct rank *rank;
    uint32_t index;
    OTF2_EvtWriter *events;
    uint64_t now;
};

static uint64_t host_time(uint32_t host, uint64_t time)
{
    return time + host * HOUR + (time - START) * (host % 8) / 100000;
}

static uint64_t end_time(void)
{
    return START + (job.steps + 1) * STEP;
}

static uint64_t location_id(const struct rank *rank, uint32_t thread)
{
    return (uint64_t)thread << 32 | rank->number;
}

#define TEXT(text) definitions_intern(rank->definitions, text)

static void define_regions(struct rank *rank)
{
    static const struct {
        const char *mpi_name;
        OTF2_RegionRole role;
        enum construct construct;
    } rows[REGION_COUNT] = {
        [IRECV] = {"MPI_Irecv", OTF2_REGION_ROLE_POINT2POINT, 0},
        [ISEND] = {"MPI_Isend", OTF2_REGION_ROLE_POINT2POINT, 0},
        [WAITALL] = {"MPI_Waitall", OTF2_REGION_ROLE_FUNCTION, 0},
        [ALLREDUCE] = {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, 0},
        [PARALLEL] = {.construct = CONSTRUCT_PARALLEL},
        [LOOP] = {.construct = CONSTRUCT_LOOP},
        [CREATE] = {.construct = CONSTRUCT_CREATE_TASK},
        [TASK] = {.construct = CONSTRUCT_TASK},
        [JOIN] = {.construct = CONSTRUCT_JOIN_BARRIER},
    };
    /* Each rank numbers them differently, as in a real job. */
    for (uint32_t i = 0; i < REGION_COUNT; i++) {
        uint32_t region = (i + rank->number) % REGION_COUNT;
        uint32_t line = 10 + (region == CREATE ? TASK : region);
        struct def_region row = {
            .description = TEXT("solve"), .file = TEXT("made_up.c"), .line = line};
        if (rows[region].mpi_name) {
            row.name = row.canonical_name = TEXT(rows[region].mpi_name);
            row.role = rows[region].role;
            row.paradigm = OTF2_PARADIGM_MPI;
        } else {
            const struct construct_info *info = &constructs[rows[region].construct];
            row.name = definitions_printf(rank->definitions, "%s @made_up.c:%u", info->name, line);
            row.canonical_name = definitions_printf(rank->definitions, "%s%s @made_up.c:%u",
                                                    info->name, info->qualifier, line);
            row.role = info->role;
            row.paradigm = OTF2_PARADIGM_OPENMP;
        }
        rank->regions[region] = definitions_add_region(rank->definitions, row);
    }
}

static uint32_t define_node(struct rank *rank, uint32_t name, const char *class_name,
                            uint32_t parent, uint32_t first_cpu, uint32_t cpus)
{
    struct definitions *definitions = rank->definitions;
    uint32_t node =
        definitions_add_node(definitions, (struct def_node){name, TEXT(class_name), parent});
    uint32_t list = definitions_printf(definitions, "%u-%u", first_cpu, first_cpu + cpus - 1);
    if (parent != DEF_NONE)
        definitions_add_node_property(
            definitions, (struct def_node_property){
                             node, TEXT(PROPERTY_CPUS), OTF2_TYPE_STRING, {.stringRef = list}});
    return node;
}

static void define_number(struct rank *rank, const char *name, uint64_t value)
{
    definitions_add_location_group_property(
        rank->definitions,
        (struct def_location_group_property){0, TEXT(name), OTF2_TYPE_UINT64, {.uint64 = value}});
}

static void define_process(struct rank *rank)
{
    struct definitions *definitions = rank->definitions;
    uint32_t cpus = job.ranks_per_host * job.threads;
    uint32_t machine = define_node(rank, TEXT("machine"), "machine", DEF_NONE, 0, 1);
    uint32_t host = define_node(rank, definitions_printf(definitions, "host-%u", rank->host),
                                "node", machine, 0, cpus);
    for (uint32_t cpu = 0; cpu < cpus; cpu++)
        define_node(rank, definitions_printf(definitions, "core %u", cpu), "core", host, cpu, 1);
    definitions_add_location_group(
        definitions,
        (struct def_location_group){definitions_printf(definitions, "MPI Rank %u", rank->number),
                                    OTF2_LOCATION_GROUP_TYPE_PROCESS, host, DEF_NONE});
    define_number(rank, PROPERTY_RANK, rank->number);
    define_number(rank, PROPERTY_COMM_KEY "0", 1);

    uint64_t first = host_time(rank->host, START), last = host_time(rank->host, end_time());
    definitions->clock.start = first;
    definitions->clock.length = last - first;
    uint32_t offsets =
        definitions_printf(definitions, "%" PRIu64 ":%" PRId64 " %" PRIu64 ":%" PRId64, first,
                           (int64_t)(START - first), last, (int64_t)(end_time() - last));
    if (rank->host > 0)
        definitions_add_location_group_property(
            definitions,
            (struct def_location_group_property){
                0, TEXT(PROPERTY_CLOCK_OFFSETS), OTF2_TYPE_STRING, {.stringRef = offsets}});
}

static uint32_t define_comm(struct rank *rank, const char *name, OTF2_Paradigm paradigm,
                            uint32_t size)
{
    g_autofree uint64_t *members = g_new(uint64_t, size);
    struct def_group group = {0, OTF2_GROUP_TYPE_COMM_LOCATIONS, paradigm, 0, size, members};
    for (uint32_t i = 0; i < size; i++)
        members[i] = paradigm == OTF2_PARADIGM_OPENMP ? location_id(rank, i)
                     : i == rank->number              ? i
                                                      : OTF2_UNDEFINED_LOCATION;
    definitions_add_group(rank->definitions, group);
    for (uint32_t i = 0; i < size; i++)
        members[i] = i;
    group.type = OTF2_GROUP_TYPE_COMM_GROUP;
    return definitions_add_comm(rank->definitions, (struct def_comm){.name = TEXT(name),
                                                                     .group = definitions_add_group(
                                                                         rank->definitions, group),
                                                                     .parent = DEF_NONE});
}

static void define_rank(struct rank *rank)
{
    define_process(rank);
    define_regions(rank);
    rank->world = define_comm(rank, "MPI_COMM_WORLD", OTF2_PARADIGM_MPI, job.ranks);
    rank->team = define_comm(rank, "", OTF2_PARADIGM_OPENMP, job.threads);
    rank->cpu = definitions_add_parameter(
        rank->definitions, (struct def_parameter){TEXT("weft::cpu"), OTF2_PARAMETER_TYPE_UINT64});
    rank->after = definitions_add_parameter(
        rank->definitions, (struct def_parameter){TEXT("weft::after"), OTF2_PARAMETER_TYPE_UINT64});
}

/* Writes a record `delay` nanoseconds after the thread's last one. */
#define WRITE(Record, delay, ...)                    \
    OTF2_EvtWriter_##Record(thread->events, nullptr, \
                            host_time(thread->rank->host, thread->now += (delay)), __VA_ARGS__)
#define ENTER(delay, region) WRITE(Enter, delay, thread->rank->regions[region])
#define LEAVE(delay, region) WRITE(Leave, delay, thread->rank->regions[region])

static void write_team_member(struct thread *thread, uint32_t step)
{
    uint32_t team = thread->rank->team, first_task = 2 * step + 1;
    thread->now = START + (step + 1) * STEP + 2000;
    WRITE(ThreadTeamBegin, 10 * (thread->index % 100), team);
    ENTER(0, PARALLEL);
    ENTER(100, LOOP);
    LEAVE(20000 + (step * 131 + thread->index * 977 + thread->rank->number * 613) % 20000, LOOP);
    for (uint32_t task = first_task; task < first_task + 2; task++) {
        ENTER(200, CREATE);
        WRITE(ThreadTaskCreate, 0, team, thread->index, task);
        if (task != first_task)
            WRITE(ParameterUnsignedInt, 0, thread->rank->after, task_id(thread->index, first_task));
        LEAVE(0, CREATE);
    }
    ENTER(100, JOIN);
    for (uint32_t task = first_task; task < first_task + 2; task++) {
        WRITE(ThreadTaskSwitch, 300, team, thread->index, task);
        ENTER(0, TASK);
        LEAVE(10000, TASK);
        WRITE(ThreadTaskComplete, 0, team, thread->index, task);
        WRITE(ThreadTaskSwitch, 0, team, thread->index, 0);
    }
    thread->now = START + (step + 1) * STEP + 70000;
    LEAVE(0, JOIN);
    LEAVE(0, PARALLEL);
    WRITE(ThreadTeamEnd, 0, team);
}

static void write_main_step(struct thread *thread, uint32_t step)
{
    const struct rank *rank = thread->rank;
    uint64_t request = 2 * (uint64_t)step + 1;
    thread->now = START + (step + 1) * STEP;
    ENTER(0, IRECV);
    WRITE(MpiIrecvRequest, 200, request);
    LEAVE(0, IRECV);
    ENTER(100, ISEND);
    WRITE(MpiIsend, 0, (rank->number + 1) % job.ranks, rank->world, 7, 1000 + step, request + 1);
    LEAVE(400, ISEND);
    WRITE(ThreadFork, 300, OTF2_PARADIGM_OPENMP, job.threads);
    write_team_member(thread, step);
    WRITE(ThreadJoin, 500, OTF2_PARADIGM_OPENMP);
    ENTER(1500, WAITALL);
    WRITE(MpiIrecv, 3000, (rank->number + job.ranks - 1) % job.ranks, rank->world, 7, 1000 + step,
          request);
    WRITE(MpiIsendComplete, 0, request + 1);
    LEAVE(0, WAITALL);
    ENTER(1000, ALLREDUCE);
    OTF2_EvtWriter_MpiCollectiveBegin(thread->events, nullptr, host_time(rank->host, thread->now));
    WRITE(MpiCollectiveEnd, 8000, OTF2_COLLECTIVE_OP_ALLREDUCE, rank->world,
          OTF2_COLLECTIVE_ROOT_NONE, 8 * job.ranks, 8 * job.ranks);
    LEAVE(0, ALLREDUCE);
}

static void write_thread(struct thread *thread)
{
    const struct rank *rank = thread->rank;
    thread->now = START;
    if (thread->index == 0)
        WRITE(ProgramBegin, 0, TEXT("made_up"), 0, nullptr);
    WRITE(ParameterUnsignedInt, 0, rank->cpu,
          rank->number % job.ranks_per_host * job.threads + thread->index);
    for (uint32_t step = 0; step < job.steps; step++)
        (thread->index == 0 ? write_main_step : write_team_member)(thread, step);
    thread->now = end_time();
    if (thread->index == 0)
        WRITE(ProgramEnd, 0, 0);
}

static bool write_threads(struct archive_writer *archive, struct rank *rank, uint64_t *total,
                          GError **error)
{
    for (uint32_t index = 0; index < job.threads; index++) {
        struct def_location location = {
            location_id(rank, index),
            index ? definitions_printf(rank->definitions, "OMP thread %u", index)
                  : TEXT("Master thread"),
            OTF2_LOCATION_TYPE_CPU_THREAD, 0, 0};
        struct thread thread = {rank, index, archive_open_events(archive, location.id, error), 0};
        if (!thread.events)
            return false;
        write_thread(&thread);
        if (!archive_close_events(archive, thread.events, &location.events, error))
            return false;
        *total += location.events;
        definitions_add_location(rank->definitions, location);
        definitions_add_location_property(
            rank->definitions,
            (struct def_location_property){location.id,
                                           TEXT(PROPERTY_THREAD_KIND),
                                           OTF2_TYPE_STRING,
                                           {.stringRef = TEXT(index ? "worker" : "main")}});
    }
    return true;
}

static bool write_rank(const char *directory, uint32_t number, const char *job_name,
                       uint64_t *total, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/rank-%u", directory, number);
    g_autofree char *size = g_strdup_printf("%u", job.ranks);
    struct archive_writer *archive = archive_create(path, error);
    if (!archive)
        return false;
    archive_set_property(archive, PROPERTY_JOB, job_name);
    archive_set_property(archive, PROPERTY_RANKS, size);
    struct rank rank = {
        .number = number, .host = number / job.ranks_per_host, .definitions = definitions_new()};
    define_rank(&rank);
    bool done = write_threads(archive, &rank, total, error);
    if (done)
        done = archive_finish(archive, rank.definitions, error);
    else
        archive_abandon(archive);
    definitions_free(rank.definitions);
    return done;
}

int main(int argc, char **argv)
{
    uint32_t *numbers[] = {&job.ranks, &job.threads, &job.steps, &job.ranks_per_host};
    for (int i = 0; i < 4; i++) {
        if (argc != 6 || (*numbers[i] = (uint32_t)strtoul(argv[i + 2], nullptr, 10)) == 0) {
            fputs("Usage: generate_trace DIR RANKS THREADS STEPS RANKS_PER_HOST\n", stderr);
            return 2;
        }
    }
    g_autofree char *job_name = g_uuid_string_random();
    g_autoptr(GError) error = nullptr;
    uint64_t total = 0;
    for (uint32_t rank = 0; rank < job.ranks; rank++) {
        if (!write_rank(argv[1], rank, job_name, &total, &error)) {
            tell_user("%s", error->message);
            return 1;
        }
    }
    printf("%" PRIu64 "\n", total);
    return 0;
}

#include "libruntime/thread.h"

#include "libruntime/repeats.h"
#include "libruntime/shield.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#define CPU_LIMIT 8192

thread_local uint16_t repeat_slots[1 << REPEAT_SLOT_BITS];
thread_local struct thread this_thread = {.cpu = -1};

/* An ended thread's lane serves the next new one, so short-lived threads cost no memory. */
struct spare_lane {
    struct lane lane;
    struct spare_lane *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct spare_lane *spare_lanes;
static unsigned next_index = 1; /* above all that are taken, or that a team may still ask for */
static unsigned char taken_indexes[(THREAD_LIMIT + 1) / NBBY];
static pthread_key_t exit_key;

static void finish_thread(void *round)
{
    /* OpenMP runtimes report a thread's end from such destructors too, so wait for theirs. */
    if ((uintptr_t)round < 3) {
        pthread_setspecific(exit_key, (char *)round + 1);
        return;
    }
    NOTE(thread_exit, clock_now(), 0);
    struct spare_lane *spare = this_thread.lane.capacity ? malloc(sizeof *spare) : nullptr;
    if (spare) {
        pthread_mutex_lock(&lock);
        *spare = (struct spare_lane){this_thread.lane, spare_lanes};
        spare_lanes = spare;
        pthread_mutex_unlock(&lock);
    }
    this_thread.lane = (struct lane){};
    this_thread.is_finished = true;
}

void threads_start(void)
{
    pthread_key_create(&exit_key, finish_thread);
}

static unsigned take_index(void)
{
    unsigned index = this_thread.index;
    next_index = MAX(next_index, this_thread.first_team_size);
    if (!index || isset(taken_indexes, index))
        index = next_index++;
    if (index < THREAD_LIMIT)
        setbit(taken_indexes, index);
    return index;
}

static int take_lane(void)
{
    bool is_main = gettid() == getpid();
    pthread_mutex_lock(&lock);
    unsigned index = is_main ? 0 : take_index();
    struct spare_lane *spare = spare_lanes;
    spare_lanes = spare ? spare->next : nullptr;
    pthread_mutex_unlock(&lock);

    if (spare)
        this_thread.lane = spare->lane;
    free(spare);
    if (index >= THREAD_LIMIT)
        return EUSERS;
    this_thread.index = (uint16_t)index;
    if (!is_main)
        pthread_setspecific(exit_key, (void *)1);
    return this_thread.lane.block ? 0 : journal_add_lane(&recorder.journal, &this_thread.lane);
}

void thread_note_binding(uint64_t clock)
{
    KEEP_ERRNO;
    unsigned char cpus[CPU_LIMIT / 8];
    size_t size = sched_getaffinity(0, sizeof cpus, (cpu_set_t *)cpus) == 0 ? sizeof cpus : 0;
    while (size && !cpus[size - 1])
        size--;
    /* The index is known only once the thread has a lane. */
    if (this_thread.lane.block || thread_make_room(clock, 0))
        NOTE_TAILED(thread_begin, clock, cpus, size, .index = this_thread.index);
}

/* Gives the thread a lane or empties its full one. */
static bool renew_lane(uint64_t clock)
{
    if (!recorder.journal.header || this_thread.is_finished)
        return false;
    SHIELD;
    this_thread.untimed.left = 0;
    bool is_new = !this_thread.lane.block;
    int failure = is_new ? take_lane() : 0;
    if (!failure && !lane_has_room(&this_thread.lane, 2 * RECORD_TAIL_LIMIT))
        failure = journal_flush_lane(&recorder.journal, &this_thread.lane);
    if (failure) {
        this_thread.lane.capacity = 0;
        this_thread.is_finished = true;
        recorder_stop(failure, clock);
    } else if (is_new) {
        thread_note_binding(clock);
    }
    return !failure;
}

bool thread_make_room(uint64_t clock, size_t size)
{
    struct lane *lane = &this_thread.lane;
    if (!(lane->block && lane_has_room(lane, EPOCH_RECORD_SIZE + size)) && !renew_lane(clock))
        return false;
    lane_enter_epoch(lane, clock);
    return true;
}

void thread_note_changes(uint64_t clock, int cpu)
{
    if (cpu != this_thread.cpu && cpu >= 0)
        NOTE(cpu, clock, (uint32_t)cpu);
    this_thread.cpu = cpu;
    if (clock >= recorder.next_clock_pair)
        recorder_take_clock_pair();
}

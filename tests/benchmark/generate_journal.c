/* usage: generate_journal DIRECTORY SEED THREADS REGIONS STEPS FEATURE...
 * Writes the journal of a random OpenMP program whose threads all have a core, so that their
 * records alternate as they never do on a small machine. In each parallel region each thread takes
 * STEPS steps. Prints how many tasks, chunks and acquisitions of a lock there were. */
#include "libtrace/format/constructs.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/journal/process.h"
#include "libtrace/journal/records.h"
#include "libtrace/journal/writer.h"

#include <glib.h>
#include <stdio.h>

#define ONE_IN(count) (g_random_int_range(0, count) == 0)
#define QUEUE_LIMIT 64

struct thread {
    struct lane lane;
    uint16_t index;
    uint32_t generation, steps_left;
    GQueue queued; /* ids of its tasks */
    uint64_t running;
    bool has_begun, has_arrived, is_fulfilled, is_in_loop, is_in_own_team, owes_release;
};

static struct {
    bool loops, tasks, untied, detach, locks, pauses, nesting, destructors;
} has;
static struct journal_writer journal;
static struct lane definitions;
static struct thread *threads, *holder;
static uint16_t size;
static uint64_t now, tasks, chunks, acquisitions;
static GQueue detached;
static bool is_paused;

static void append(struct lane *lane, uint8_t kind, const void *fields, size_t bytes)
{
    if (!lane_has_room(lane, EPOCH_RECORD_SIZE + sizeof(record_stamp) + bytes) &&
        journal_flush_lane(&journal, lane))
        g_error("cannot write the journal");
    now += (uint64_t)g_random_int_range(10, 30);
    lane_enter_epoch(lane, now);
    lane_append(lane, kind, now, fields, bytes, nullptr, 0);
}

#define NOTE(lane, name, ...) \
    append(lane, RECORD_##name, &(struct record_##name){__VA_ARGS__}, sizeof(struct record_##name))

static struct thread *any_thread(void)
{
    return &threads[g_random_int_range(0, size)];
}

static void fulfil(struct thread *thread, uint64_t task)
{
    NOTE(&definitions, first_fulfil, 0);
    NOTE(&thread->lane, task_fulfil, task);
}

static void create_task(struct thread *thread)
{
    NOTE(&thread->lane, task_create, 0, has.untied ? TASK_UNTIED : 0, ORIGIN_PLAIN);
    g_queue_push_tail(&thread->queued,
                      GSIZE_TO_POINTER(task_id(thread->index, ++thread->generation)));
    tasks++;
}

static void start_task(struct thread *thread, struct thread *creator)
{
    thread->running = GPOINTER_TO_SIZE(g_queue_pop_head(&creator->queued));
    thread->is_fulfilled = false;
    if (creator == thread)
        NOTE(&thread->lane, own_task_switch, (uint16_t)(thread->generation - thread->running));
    else
        NOTE(&thread->lane, task_switch, thread->running);
}

static void end_task(struct thread *thread)
{
    bool detaches = has.detach && !thread->is_fulfilled && ONE_IN(2);
    NOTE(&thread->lane, last_task_end, detaches ? OUTCOME_DETACHED : OUTCOME_COMPLETED);
    if (detaches)
        g_queue_push_tail(&detached, GSIZE_TO_POINTER(thread->running));
    thread->running = 0;
}

/* The other thread does not report that it has left the task. */
static void take_over(struct thread *thread, struct thread *other)
{
    thread->running = other->running;
    thread->is_fulfilled = other->is_fulfilled;
    other->running = 0;
    NOTE(&thread->lane, task_switch, thread->running);
}

static void work_on_tasks(struct thread *thread)
{
    struct thread *other = any_thread();
    if (has.untied && other->running && ONE_IN(3)) {
        take_over(thread, other);
    } else if (has.detach && other->running && !other->is_fulfilled) {
        fulfil(thread, other->running);
        other->is_fulfilled = true;
    } else if (other->queued.length && ONE_IN(8)) {
        start_task(thread, other);
    } else if (thread->queued.length == QUEUE_LIMIT || (thread->queued.length && ONE_IN(2))) {
        start_task(thread, thread);
    } else {
        create_task(thread);
    }
}

/* A release may be reported long after the next holder has the lock. */
static void use_lock(struct thread *thread)
{
    if (thread->owes_release) {
        NOTE(&thread->lane, lock_released, 1, CONSTRUCT_UNSET_LOCK, 0);
        holder = holder == thread ? nullptr : holder;
        thread->owes_release = false;
    } else if (!holder || ONE_IN(4)) {
        NOTE(&thread->lane, scope_begin, CONSTRUCT_SET_LOCK, 0);
        NOTE(&thread->lane, lock_acquired, 1, CONSTRUCT_SET_LOCK);
        holder = thread;
        thread->owes_release = true;
        acquisitions++;
    }
}

static void begin_loop(struct thread *thread)
{
    NOTE(&thread->lane, small_loop, 0, thread->index, 1);
    thread->is_in_loop = true;
    chunks++;
}

static void fork_or_join(struct thread *thread)
{
    if (thread->is_in_own_team) {
        NOTE(&thread->lane, team_end, 0);
        NOTE(&thread->lane, join, 0);
    } else {
        NOTE(&thread->lane, next_fork, 1, 0, false);
        NOTE(&thread->lane, primary_begin, 1);
    }
    thread->is_in_own_team = !thread->is_in_own_team;
}

static void set_paused(struct thread *thread, bool pauses)
{
    NOTE(&thread->lane, measurement, !pauses);
    is_paused = pauses;
}

static void work(struct thread *thread)
{
    thread->steps_left--;
    if (is_paused && ONE_IN(4))
        set_paused(thread, false);
    else if (is_paused)
        NOTE(&thread->lane, cpu, thread->steps_left);
    else if (has.nesting && thread->index && ONE_IN(4))
        fork_or_join(thread);
    else if (has.locks && ONE_IN(3))
        use_lock(thread);
    else if (has.tasks && (!has.loops || ONE_IN(2)))
        work_on_tasks(thread);
    else
        begin_loop(thread);
}

static void begin(struct thread *thread, uint32_t region)
{
    if (thread->index == 0)
        NOTE(&thread->lane, primary_begin, size);
    else if (region == 1)
        NOTE(&thread->lane, worker_begin, region, 0, thread->index, size);
    else
        NOTE(&thread->lane, worker_again);
    thread->has_begun = true;
}

/* Returns whether the thread has reached the barrier. */
static bool step(struct thread *thread, uint32_t region)
{
    if (!thread->has_begun) {
        begin(thread, region);
    } else if (thread->is_in_loop) {
        NOTE(&thread->lane, scope_end, CONSTRUCT_LOOP_STATIC);
        thread->is_in_loop = false;
    } else if (thread->running) {
        end_task(thread);
    } else if (detached.length) {
        fulfil(thread, GPOINTER_TO_SIZE(g_queue_pop_head(&detached)));
    } else if (thread->steps_left) {
        work(thread);
    } else if (thread->queued.length) {
        start_task(thread, thread);
    } else if (thread->is_in_own_team) {
        fork_or_join(thread);
    } else if (thread->owes_release) {
        use_lock(thread);
    } else {
        NOTE(&thread->lane, join_barrier);
        thread->has_arrived = true;
    }
    return thread->has_arrived;
}

static void run_region(uint32_t region, uint32_t steps)
{
    if (has.pauses && !is_paused && ONE_IN(2))
        set_paused(threads, true);
    NOTE(&threads->lane, next_fork, size, 0, false);
    for (struct thread *thread = threads; thread < threads + size; thread++) {
        thread->has_begun = thread->has_arrived = false;
        thread->steps_left = steps;
    }
    for (unsigned busy = size; busy;) {
        struct thread *thread = any_thread();
        busy -= !thread->has_arrived && step(thread, region);
    }
    NOTE(&threads->lane, team_end, 0);
    NOTE(&threads->lane, join, 0);
    if (has.destructors)
        NOTE(&any_thread()->lane, user_label, 0);
}

static bool start_journal(const char *directory)
{
    g_autofree char *folder = g_build_filename(directory, "journals", "1-generated.0", nullptr);
    g_autofree char *path = g_build_filename(folder, "1" JOURNAL_SUFFIX, nullptr);
    struct journal_origin origin = {
        .pid_space = own_pid_space(), .pid = (uint32_t)getpid(), .job = "1-generated"};
    if (g_mkdir_with_parents(folder, 0777) ||
        journal_create(&journal, path, &origin, (struct journal_limits){0, directory}) ||
        journal_add_lane(&journal, &definitions))
        return false;
    for (uint16_t index = 0; index < size; index++) {
        if (journal_add_lane(&journal, &threads[index].lane))
            return false;
        threads[index].index = index;
        NOTE(&threads[index].lane, thread_begin, 0, index);
    }
    return !journal_reveal(&journal);
}

int main(int argc, char **argv)
{
    if (argc < 7)
        return 2;
#define FEATURE(name) has.name = g_strv_contains((const char *const *)argv + 6, #name)
    FEATURE(loops), FEATURE(tasks), FEATURE(untied), FEATURE(detach);
    FEATURE(locks), FEATURE(pauses), FEATURE(nesting), FEATURE(destructors);
    g_random_set_seed((uint32_t)atoi(argv[2]));
    size = (uint16_t)atoi(argv[3]);
    threads = g_new0(struct thread, size);
    if (!start_journal(argv[1]))
        return 1;
    for (int region = 1; region <= atoi(argv[4]); region++)
        run_region((uint32_t)region, (uint32_t)atoi(argv[5]));
    NOTE(&threads->lane, exit, 0);
    printf("tasks %ju\nchunks %ju\nacquisitions %ju\n", tasks, chunks, acquisitions);
    return 0;
}

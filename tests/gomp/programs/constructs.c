/* Constructs that libgomp runs in a way of its own. */
#include "openmp/programs/scenes.h"

static void join_barrier(void)
{
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 3; i++) {
#pragma omp task
        fact("task", i);
    }
}

static void copyprivate(void)
{
    int arrived = 0;
#pragma omp parallel num_threads(3)
    {
        int value = 0;
        raise_flag(&arrived);
#pragma omp single copyprivate(value)
        {
            await_flag(&arrived, 3);
            linger("in block");
            value = 42;
        }
        fact("value", value);
    }
}

static void *fulfil_later(void *event)
{
    linger("unfulfilled");
    omp_fulfill_event(*(omp_event_handle_t *)event);
    return NULL;
}

static void undeferred_waits(void)
{
    int started = 0;
    pthread_t thread;
    static omp_event_handle_t handed_over;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : thread)
        {
            raise_flag(&started);
            nap(50);
            fact("predecessor ends", now());
        }
        await_flag(&started, 1);
        omp_event_handle_t event;
#pragma omp task depend(in : thread) if (0) detach(event)
        {
            handed_over = event;
            pthread_create(&thread, NULL, fulfil_later, &handed_over);
        }
        fact("goes on", now());
    }
    pthread_join(thread, NULL);
}

static void depend_objects(void)
{
    int x, y;
    volatile int none = 0;
    omp_depend_t reads, writes, excludes;
#pragma omp depobj(reads) depend(in : x)
#pragma omp depobj(writes) depend(inout : x)
#pragma omp depobj(excludes) depend(mutexinoutset : x)
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(depobj : writes) depend(out : y)
        weft_task_label("write");
#pragma omp task depend(depobj : reads)
        weft_task_label("read 1");
#pragma omp task depend(in : x) depend(mutexinoutset : y)
        weft_task_label("read 2");
#pragma omp task depend(depobj : excludes)
        weft_task_label("exclude 1");
#pragma omp task depend(mutexinoutset : x)
        weft_task_label("exclude 2");
#pragma omp task depend(iterator(i = 0 : none), in : (&x)[i])
        weft_task_label("free");
#pragma omp task depend(out : x)
        weft_task_label("last");
    }
}

static void targets(void)
{
    int sum = 0, addends[3] = {1, 2, 3};
#pragma omp target enter data map(to : addends)
#pragma omp target teams distribute parallel for reduction(+ : sum) num_teams(3) map(sum)
    for (int i = 0; i < 1000; i++)
        sum += addends[0];
#pragma omp target update from(addends)
#pragma omp target nowait map(sum) firstprivate(addends) depend(out : sum)
    sum += addends[2];
    addends[2] = 1000;
#pragma omp task depend(in : sum) shared(sum)
    fact("sum", sum);
#pragma omp taskwait
#pragma omp target exit data map(release : addends)
#pragma omp teams num_teams(4)
    fact("teams", omp_get_num_teams());
}

static void yields(void)
{
#pragma omp parallel num_threads(2)
    {
        fact("yield", 1);
#pragma omp taskyield
    }
}

/* What GCC emitted up to version 4.8. */
void GOMP_parallel_loop_dynamic_start(void (*)(void *), void *, unsigned, long, long, long, long);
_Bool GOMP_loop_dynamic_next(long *, long *);
void GOMP_loop_end_nowait(void), GOMP_parallel_end(void);

static void old_body(void *data)
{
    for (long from, to; GOMP_loop_dynamic_next(&from, &to);)
        fact("chunk", from);
    GOMP_loop_end_nowait();
    fact("member", omp_get_thread_num());
}

static void old_region(void)
{
    GOMP_parallel_loop_dynamic_start(old_body, NULL, 3, 0, 10, 1, 2);
    old_body(NULL);
    GOMP_parallel_end();
}

/* libgomp starts new threads for each inner team. */
static void short_lived_threads(void)
{
#pragma omp parallel num_threads(4)
    for (int i = 0; i < 25; i++) {
#pragma omp parallel num_threads(3)
        fact("member", omp_get_thread_num());
    }
}

static void single_nowait(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp single nowait
        weft_value("in block", 1);
        weft_region_begin("phase");
#pragma omp barrier
        weft_value("after", 1);
        weft_region_end("phase");
    }
#pragma omp single nowait
    fact("alone", 1);
}

SCENES(SCENE(join_barrier), SCENE(copyprivate), SCENE(undeferred_waits), SCENE(depend_objects),
       SCENE(targets), SCENE(yields), SCENE(old_region), SCENE(short_lived_threads),
       SCENE(single_nowait))

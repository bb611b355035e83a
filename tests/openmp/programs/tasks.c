#include "scenes.h"

static int sink;

static void flags(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        NEXT_LINE("plain");
#pragma omp task
        {
            weft_task_label("plain");
            NEXT_LINE("child");
#pragma omp task
            weft_task_label("child");
        }
        NEXT_LINE("undeferred");
#pragma omp task if (0)
        weft_task_label("undeferred");
        NEXT_LINE("untied");
#pragma omp task untied
        weft_task_label("untied");
        NEXT_LINE("final");
#pragma omp task final(1)
        weft_task_label("final");
        NEXT_LINE("mergeable");
#pragma omp task mergeable
        weft_task_label("mergeable");
        NEXT_LINE("taskwait");
#pragma omp taskwait
        fact("waited", now());
    }
}

static void outside(void)
{
    for (int i = 0; i < 5; i++) {
#pragma omp task
        fact("task", i);
    }
#pragma omp taskwait
}

/* So many tasks that LLVM splits the work of making them. */
static void taskloop(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task
    {
        weft_task_label("parent");
        NEXT_LINE("taskloop");
#pragma omp taskloop num_tasks(300)
        for (int i = 0; i < 300; i++)
            fact("iteration", i);
    }
}

static void waits(void)
{
    int first = 0, second = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        NEXT_LINE("taskgroup");
#pragma omp taskgroup
        {
#pragma omp task
            {
#pragma omp task
                {
                    nap(5);
                    weft_task_label("grandchild");
                }
            }
        }
#pragma omp task depend(out : first)
        weft_task_label("first");
#pragma omp task depend(out : second)
        weft_task_label("second");
        NEXT_LINE("taskwait");
#pragma omp taskwait depend(in : first)
        /* Two constructs, which the runtime reports just like one if(0) task with a dependence. */
#pragma omp taskwait depend(inout : second)
#pragma omp task if (0)
        weft_task_label("independent");
    }
    sink = first + second;
}

/* An empty list, and then a loop whose iterations the runtime reports as dependences. */
static void no_dependences(void)
{
    int cells[4] = {0};
#pragma omp parallel num_threads(2)
    {
#pragma omp task depend(iterator(i = 0 : sink), in : cells[i])
        fact("task", 1);
#pragma omp for ordered(1)
        for (int i = 1; i < 4; i++) {
#pragma omp ordered depend(sink : i - 1)
            cells[i] = cells[i - 1] + 1;
#pragma omp ordered depend(source)
        }
    }
    fact("last cell", cells[3]);
}

static void cancellation(void)
{
    int order = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task
        weft_task_label("bystander");
#pragma omp taskwait
#pragma omp taskgroup
        {
#pragma omp task depend(out : order)
            {
                weft_task_label("canceller");
                nap(20);
#pragma omp cancel taskgroup
            }
            for (int i = 0; i < 7; i++) {
                fact("doomed", i);
#pragma omp task depend(in : order)
                fact("ran", i);
            }
        }
    }
    sink = order;
}

/* Each part of each task tells its thread. */
static void untied(int threads)
{
#pragma omp parallel num_threads(threads)
#pragma omp single
    for (int i = 0; i < 400; i++) {
#pragma omp task untied
        {
            weft_region_begin("whole task");
            weft_value("task", i);
#pragma omp taskyield
            weft_value("task", i);
#pragma omp task
            weft_value("child of", i);
#pragma omp taskwait
            if (i % 50 == 0)
                nap(1);
#pragma omp taskyield
            weft_value("task", i);
            weft_region_end("whole task");
        }
    }
}

static void untied_alone(void)
{
    untied(1);
}

static void untied_in_team(void)
{
    untied(4);
}

static omp_event_handle_t pending;
static int bodies_run;

static void *fulfil_later(void *unused)
{
    await_flag(&bodies_run, 1);
    nap(30);
    fact("fulfil", now());
    omp_fulfill_event(pending);
    return unused;
}

static void detach(void)
{
    int data = 0;
    pthread_t stranger;
    pthread_create(&stranger, NULL, fulfil_later, NULL);
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        omp_event_handle_t event;
#pragma omp task detach(event)
        {
            weft_task_label("early");
            omp_fulfill_event(event);
        }
#pragma omp task detach(event) depend(out : data)
        {
            weft_task_label("late");
            pending = event;
            raise_flag(&bodies_run);
        }
#pragma omp task depend(in : data)
        weft_task_label("successor");
#pragma omp task
        weft_task_label("ordinary");
    }
    pthread_join(stranger, NULL);
    sink = data;
}

static void detached_outlives_main(void)
{
    pthread_t stranger;
    omp_event_handle_t event = 0;
#pragma omp task detach(event)
    {
        pending = event;
        raise_flag(&bodies_run);
    }
    fact("main ends", now());
    pthread_create(&stranger, NULL, fulfil_later, NULL);
}

static void target_outlives_main(void)
{
    static int has_begun;
#pragma omp target nowait map(has_begun)
    {
        raise_flag(&has_begun);
        nap(300);
        fact("target ends", now());
    }
    /* Even untraced, LLVM 19 can hang in an exit that comes before a helper has the task. */
    await_flag(&has_begun, 1);
    fact("main ends", now());
}

/* Three tasks wait while their creator runs so many others that 16 bits just fail to count them. */
static void long_queued(void)
{
    int is_done = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        for (int i = 0; i < 3; i++) {
#pragma omp task
            weft_task_label(i == 0 ? "first" : i == 1 ? "second" : "third");
        }
        for (int i = 0; i < 65535; i++) {
#pragma omp task if (0)
            __asm__ volatile("");
        }
#pragma omp taskwait
        raise_flag(&is_done);
    } else {
        await_flag(&is_done, 1);
    }
}

SCENES(SCENE(flags), SCENE(long_queued), SCENE(outside), SCENE(taskloop), SCENE(waits),
       SCENE(no_dependences), SCENE(cancellation), SCENE(untied_alone), SCENE(untied_in_team),
       SCENE(detach), SCENE(detached_outlives_main), SCENE(target_outlives_main))

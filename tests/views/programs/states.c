/* Visits every subsystem state. Where it can, it tells an instant at which the main thread is in
 * one, under the state's name. */
#include "facts.h"

#include <omp.h>
#include <weft.h>

static int turn, data;

/* The worker tells an instant at which the main thread waits for it. */
static void hold_up(const char *state, int step)
{
    raise_flag(&turn);
    await_flag(&turn, 2 * step);
    nap(60);
    linger(state);
}

static void start_waiting(int step)
{
    await_flag(&turn, 2 * step - 1);
    raise_flag(&turn);
}

static void own_work(void)
{
#pragma omp teams distribute num_teams(1)
    for (int i = 0; i < 1; i++)
        linger("Work distribution: distribute");
#pragma omp parallel num_threads(1)
    {
        linger("Runtime: user microtask");
        NEXT_LINE("loop");
#pragma omp for schedule(static)
        for (int i = 0; i < 1; i++)
            linger("Work distribution: static chunk");
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1; i++)
            linger("Work distribution: dynamic chunk");
#pragma omp sections
        {
            linger("Work distribution: section");
        }
#pragma omp single
        linger("Work distribution: single");
#pragma omp critical
        linger("Critical: section");
#pragma omp task if (0)
        {
            weft_task_label("inline");
            linger("Task: running if0");
        }
#pragma omp taskyield
    }
}

static void wait_for_tasks(void)
{
#pragma omp task
    hold_up("Task: taskwait", 1);
    start_waiting(1);
#pragma omp taskwait

#pragma omp task depend(out : data)
    hold_up("Task: taskwait on dependences", 2);
    start_waiting(2);
#pragma omp taskwait depend(in : data)

#pragma omp taskgroup
    {
#pragma omp task
        hold_up("Task: taskgroup", 3);
        start_waiting(3);
    }

#pragma omp taskloop num_tasks(2)
    for (int i = 0; i < 2; i++)
        nap(1);
}

static void waits(void)
{
#pragma omp parallel num_threads(2)
    {
        int is_main = omp_get_thread_num() == 0;
        if (is_main)
            wait_for_tasks();
#pragma omp barrier
        is_main ? start_waiting(4) : hold_up("Barrier: plain", 4);
#pragma omp barrier
        if (is_main)
            start_waiting(5);
#pragma omp critical
        if (!is_main)
            hold_up("Critical: acquiring", 5);

        /* The worker is busy, so the main thread runs this task. */
        if (is_main) {
            NEXT_LINE("task");
#pragma omp task
            linger("Task: running");
#pragma omp taskwait
        }
        is_main ? start_waiting(6) : hold_up("Barrier: join", 6);
    }
}

int main(void)
{
    own_work();
    waits();
    linger("Runtime: attached");
    return 0;
}

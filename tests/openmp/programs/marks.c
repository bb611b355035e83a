#include "scenes.h"

static void marks(void)
{
    char name[32];
    NEXT_LINE("outer");
    weft_region_begin("solve \"all\"\n<b>é");
    for (int i = 0; i < 3; i++) {
        /* One buffer, changing text. */
        snprintf(name, sizeof name, "phase %d", i);
        weft_region_begin(name);
        weft_value("residual", 0.5 / (1 << i));
        weft_region_end(name);
    }
    weft_region_end("never begun");
    weft_region_end("solve \"all\"\n<b>é");
    weft_region_begin("never ended");
    fact("done", 1);
}

static void many_names(void)
{
    char name[32];
    for (int i = 0; i < 40000; i++) {
        snprintf(name, sizeof name, "%d", i % 20000);
        weft_task_label(name);
    }
}

static void phase(const char *name)
{
    weft_region_begin(name);
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 4; i++) {
#pragma omp task
            weft_task_label(name);
#pragma omp critical
            fact(name, i);
        }
    }
    weft_region_end(name);
}

static void paused_between(void)
{
    phase("first");
    weft_pause();
    phase("second");
    weft_resume();
    phase("third");
}

#ifdef __clang__
static void controlled(void)
{
    phase("first");
    fact("answer", omp_control_tool(omp_control_tool_pause, 0, NULL));
    phase("second");
    fact("answer", omp_control_tool(omp_control_tool_start, 0, NULL));
    phase("third");
    fact("answer", omp_control_tool(omp_control_tool_end, 0, NULL));
    omp_control_tool(omp_control_tool_start, 0, NULL);
    phase("fourth");
}
#else
#define controlled paused_between
#endif

/* The region and a task begin in the pause, and both go on after it. */
static void resumed_inside(void)
{
    int order = 0;
    weft_pause();
#pragma omp parallel num_threads(2)
    {
#pragma omp single
        {
#pragma omp task depend(out : order)
            {
                nap(10);
                weft_resume();
                weft_task_label("resumer");
            }
            NEXT_LINE("waiting");
#pragma omp task depend(in : order)
            weft_task_label("waiting");
        }
        tell_thread_number();
    }
    fact("order", order);
}

/* Recording goes off and on at every kind of place. */
static void flicker(void)
{
    int chain = 0, turn = 0;
    for (int round = 0; round < 30; round++) {
#pragma omp parallel num_threads(3)
        for (int i = 0; i < 20; i++) {
            weft_region_begin("step");
#pragma omp taskgroup
            {
#pragma omp task depend(inout : chain) untied
                {
#pragma omp critical
                    if (++turn % 7 < 2)
                        (turn % 7 ? weft_resume : weft_pause)();
#pragma omp task
                    if (i % 5 == 0)
                        (round % 2 ? weft_resume : weft_pause)();
#pragma omp taskwait
                }
            }
            weft_region_end("step");
#pragma omp parallel num_threads(2) if (i == 3)
            if (i == 3)
                (round % 3 ? weft_resume : weft_pause)();
        }
    }
    weft_resume();
    phase("last");
    fact("chain", chain);
}

SCENES(SCENE(marks), SCENE(many_names), SCENE(paused_between), SCENE(controlled),
       SCENE(resumed_inside), SCENE(flicker))

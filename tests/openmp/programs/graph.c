/* Runs the tasks that test_graph.py has written into the file BODY. */
#include "facts.h"

#include <omp.h>
#include <pthread.h>
#include <weft.h>

char cells[1024][4];

static void *fulfil_later(void *event)
{
    nap(2);
    omp_fulfill_event((omp_event_handle_t)event);
    return NULL;
}

static pthread_t strangers[1024];

void fulfil_somehow(omp_event_handle_t event, int task)
{
    if (task % 2)
        omp_fulfill_event(event);
    else
        pthread_create(&strangers[task], NULL, fulfil_later, (void *)event);
}

int main(void)
{
#pragma omp parallel
#pragma omp single
#pragma omp taskgroup
    {
#ifdef BODY
#include BODY
#endif
    }
    for (int task = 0; task < 1024; task++)
        if (strangers[task])
            pthread_join(strangers[task], NULL);
    return 0;
}

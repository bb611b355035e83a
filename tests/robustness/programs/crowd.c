/* Uses every part of the recorder from many threads at once: lanes that pass from thread to
 * thread, new names and places, pauses, tasks, locks and MPI. */
#include "facts.h"

#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <weft.h>

enum {
    WAVES = 3,
    THREADS = 4,
    STEPS = 3000,
    TASKS = 300,
    MESSAGES = 50
};

static int rank, pauses;

static void use_openmp(void)
{
#pragma omp parallel num_threads(THREADS)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < TASKS; i++) {
#pragma omp task depend(inout : rank)
#pragma omp critical
            weft_task_label("busy");
        }
    }
}

static void use_mpi(int tag)
{
    for (int i = 0, in; i < MESSAGES; i++) {
        MPI_Request requests[2];
        MPI_Irecv(&in, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&i, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void *work(void *tag)
{
    for (int step = 1; step <= STEPS; step++) {
        char name[32];
        snprintf(name, sizeof name, "region %d", step % 500);
        weft_region_begin(name);
        weft_value("step", step);
        weft_region_end(name);
        if (pauses && step % 100 == 0)
            (step % 200 ? weft_pause : weft_resume)();
    }
    use_mpi(*(int *)tag);
    return NULL;
}

int main(int argc, char **argv)
{
    pauses = argc > 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int wave = 0; wave < WAVES; wave++) {
        pthread_t threads[THREADS];
        int tags[THREADS];
        for (int i = 0; i < THREADS; i++) {
            tags[i] = i;
            pthread_create(&threads[i], NULL, work, &tags[i]);
        }
        use_openmp();
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    if (rank == 0) {
        fact("threads", WAVES * THREADS);
        fact("steps", STEPS);
        fact("tasks", 2 * WAVES * TASKS);
        fact("messages", 2 * WAVES * THREADS * MESSAGES);
    }
    MPI_Finalize();
    return 0;
}

/* Each scene plants one delay, and tells how long it really lasted and on which lines it shows.
 * usage: delays SCENE */
#include "facts.h"

#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <string.h>

#define DELAY_MILLISECONDS 600

static int rank;

static void delay(void)
{
    long long start = now();
    nap(DELAY_MILLISECONDS);
    fact("delay", now() - start);
}

static void exchange(int late_rank)
{
    int value = 0;
    if (rank == late_rank)
        delay();
    if (rank == 0) {
        NEXT_LINE(late_rank == 0 ? "cause" : "place");
        MPI_Ssend(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    } else {
        NEXT_LINE(late_rank == 1 ? "cause" : "place");
        MPI_Recv(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static void late_sender(void)
{
    exchange(0);
}

static void late_receiver(void)
{
    exchange(1);
}

static void collective(void)
{
    if (rank == 1)
        delay();
    NEXT_LINE("place");
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void barrier_imbalance(void)
{
#pragma omp parallel
    {
        if (omp_get_thread_num() == 1)
            delay();
        NEXT_LINE("place");
#pragma omp barrier
        nap(1);
    }
}

static void serial_code(void)
{
    delay();
    NEXT_LINE("place");
#pragma omp parallel
    nap(1);
}

static void lock_contention(void)
{
    omp_lock_t lock;
    int is_held = 0;
    omp_init_lock(&lock);
#pragma omp parallel
    {
        if (omp_get_thread_num() == 1) {
            NEXT_LINE("cause");
            omp_set_lock(&lock);
            raise_flag(&is_held);
            delay();
        } else {
            await_flag(&is_held, 1);
            NEXT_LINE("place");
            omp_set_lock(&lock);
        }
        omp_unset_lock(&lock);
    }
    omp_destroy_lock(&lock);
}

static void dependence_starvation(void)
{
#pragma omp parallel
#pragma omp single
    {
        NEXT_LINE("cause");
#pragma omp task depend(out : rank)
        delay();
        for (int i = 0; i < 4; i++) {
#pragma omp task depend(in : rank)
            nap(1);
        }
    }
}

static void running_tasks(void)
{
    int has_started = 0;
#pragma omp parallel
#pragma omp single
    {
        NEXT_LINE("cause");
#pragma omp task
        {
            raise_flag(&has_started);
            delay();
        }
        await_flag(&has_started, 1);
        NEXT_LINE("place");
#pragma omp taskwait
        nap(1);
    }
}

static void *fulfil_late(void *event)
{
    delay();
    omp_fulfill_event(*(omp_event_handle_t *)event);
    return NULL;
}

static void fulfil(void)
{
    pthread_t thread;
    omp_event_handle_t event = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        NEXT_LINE("cause");
#pragma omp task detach(event)
        nap(1);
        pthread_create(&thread, NULL, fulfil_late, &event);
        NEXT_LINE("place");
#pragma omp taskwait /* at a barrier, GCC 12's runtime misses the fulfil */
        nap(1);
    }
    pthread_join(thread, NULL);
}

static void balanced(void)
{
    for (int step = 0; step < 4; step++) {
#pragma omp parallel
        nap(DELAY_MILLISECONDS / 4);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void fine_tasks(void)
{
#pragma omp parallel
    for (int i = 0; i < 2000; i++) {
#pragma omp task
        __asm__ volatile("");
    }
}

int main(int argc, char **argv)
{
    int provided;
#pragma omp parallel
    nap(1);
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Barrier(MPI_COMM_WORLD);
#define SCENE(name) {#name, name}
    const struct {
        const char *name;
        void (*run)(void);
    } scenes[] = {SCENE(late_sender),       SCENE(late_receiver), SCENE(collective),
                  SCENE(barrier_imbalance), SCENE(serial_code),   SCENE(lock_contention),
                  SCENE(running_tasks),     SCENE(fulfil),        SCENE(dependence_starvation),
                  SCENE(balanced),          SCENE(fine_tasks)};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].run();
    MPI_Finalize();
    return 0;
}

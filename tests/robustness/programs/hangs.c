/* usage: hangs SCENE
 * Hangs for ever in that way. Each rank tells when it is about to, and on which line. */
#include "facts.h"

#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft.h>

static int rank, ranks;
static char message[1 << 20];

static void ring(void)
{
    NEXT_LINE("stuck");
    MPI_Recv(message, 1, MPI_CHAR, (rank + 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* The last rank waits for a message from the first, and the others for it in a collective. */
static void collective(void)
{
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "solver");
    MPI_Barrier(reversed);
    MPI_Request request;
    if (rank == ranks - 1) {
        MPI_Irecv(message, 1, MPI_CHAR, ranks - 1, MPI_ANY_TAG, reversed, &request);
        NEXT_LINE("wait");
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    NEXT_LINE("stuck");
    MPI_Barrier(reversed);
}

/* Head to head, and the third rank has nothing to do with it. */
static void sends(void)
{
    NEXT_LINE("stuck");
    MPI_Send(message, sizeof message, MPI_CHAR, rank < 2 ? 1 - rank : MPI_PROC_NULL, 3,
             MPI_COMM_WORLD);
}

/* All wait for rank 0, which is only slow. */
static void straggler(void)
{
    MPI_Request request;
    MPI_Irecv(message, 1, MPI_CHAR, rank == 1 ? 0 : MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &request);
    if (rank == 0) {
        NEXT_LINE("region");
        weft_region_begin("load \"a\"\n\x1b[2Jb");
        pause();
    }
    fact("stuck", 0);
    for (int has_come = 0; rank == 1 && !has_come; nap(1))
        MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* One wait goes well again and again, until nobody sends. */
static void rounds(void)
{
    for (int round = 0;; round++) {
        MPI_Request requests[2];
        for (int i = 0; i < 2; i++)
            MPI_Irecv(message + i, 1, MPI_CHAR, 0, round + 100 * i, MPI_COMM_WORLD, &requests[i]);
        for (int i = 0; i < 2 && round < 9; i++)
            MPI_Send(message + 2, 1, MPI_CHAR, 0, round + 100 * i, MPI_COMM_WORLD);
        if (round == 9)
            fact("stuck", 0);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
}

static void detached(void)
{
    omp_event_handle_t event;
#pragma omp parallel num_threads(4)
#pragma omp masked
    {
        NEXT_LINE("task");
#pragma omp task detach(event)
        nap(1);
        NEXT_LINE("stuck");
#pragma omp taskwait
    }
}

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#pragma omp parallel num_threads(4)
    nap(1);
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {{"ring", ring},           {"collective", collective}, {"sends", sends},
                  {"straggler", straggler}, {"rounds", rounds},         {"detached", detached}};
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    MPI_Finalize();
    return 0;
}

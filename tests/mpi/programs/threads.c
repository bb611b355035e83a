#include "scene.h"

#include <omp.h>
#include <weft.h>

#define THREADS 3
#define ROUNDS 1500

/* Each thread posts a receive and completes its neighbour's. */
static void handed_over(void)
{
    MPI_Request requests[THREADS];
    int in[THREADS][THREADS], out[THREADS] = {0};
#pragma omp parallel num_threads(THREADS)
    {
        int me = omp_get_thread_num();
        MPI_Irecv(in[me], THREADS, MPI_INT, 1 - rank, me, MPI_COMM_WORLD, &requests[me]);
        MPI_Send(out, me + 1, MPI_INT, 1 - rank, me, MPI_COMM_WORLD);
#pragma omp barrier
        MPI_Wait(&requests[(me + 1) % THREADS], MPI_STATUS_IGNORE);
    }
}

/* The threads keep getting the handles that the others have just given back. */
static void reused_handles(void)
{
    MPI_Comm comms[THREADS];
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
#pragma omp parallel num_threads(THREADS)
    for (int me = omp_get_thread_num(), round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        int in[THREADS], out[THREADS] = {0};
        MPI_Irecv(in, THREADS, MPI_INT, 0, me, comms[me], &requests[0]);
        MPI_Issend(out, me + 1, MPI_INT, 0, me, comms[me], &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    fact("messages", THREADS * ROUNDS);
}

/* Small sends are complete at once, and then all have the same handle. Thread 1 waits first. */
static void shared_handles(void)
{
    int data = 0;
#pragma omp parallel num_threads(2)
    {
        MPI_Request request;
        int me = omp_get_thread_num();
        for (int turn = 0; turn < 4; turn++) {
            if (turn == me)
                MPI_Isend(&data, 1, MPI_INT, 1 - rank, me, MPI_COMM_WORLD, &request);
            else if (turn == 3 - me)
                MPI_Wait(&request, MPI_STATUS_IGNORE);
#pragma omp barrier
        }
    }
    for (int tag = 0; tag < 2; tag++)
        MPI_Recv(&data, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void in_tasks(void)
{
    MPI_Request request;
    int in, out = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : request)
        {
            weft_task_label("post");
            MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request);
            MPI_Send(&out, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
        }
#pragma omp task depend(in : request)
        {
            weft_task_label("complete");
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
}

MAIN(SCENE(handed_over), SCENE(reused_handles), SCENE(shared_handles), SCENE(in_tasks))

/* Communication as tasks that block no thread. A task starts a transfer and detaches; a progress
 * thread fulfils its event when the MPI request completes; only then does its successor run.
 *
 * usage: mpirun -n RANKS detach */
#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum {
    PARTS = 8,
    TRANSFERS = 2 * PARTS,
    PART_LENGTH = 1 << 16,
};

static struct transfer {
    MPI_Request request;
    omp_event_handle_t event;
    atomic_bool is_pending;
} transfers[TRANSFERS];

static double outgoing[PARTS][PART_LENGTH], incoming[PARTS][PART_LENGTH], sums[PARTS];

static void *fulfil_completed(void *unused)
{
    for (int left = TRANSFERS; left; nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL)) {
        for (struct transfer *each = transfers; each < transfers + TRANSFERS; each++) {
            int is_complete = 0;
            if (each->is_pending)
                MPI_Test(&each->request, &is_complete, MPI_STATUS_IGNORE);
            if (is_complete) {
                each->is_pending = 0;
                omp_fulfill_event(each->event);
                left--;
            }
        }
    }
    return unused;
}

static void hand_over(struct transfer *transfer, omp_event_handle_t event)
{
    transfer->event = event;
    transfer->is_pending = 1;
}

static void pass_part(int part, int rank, int ranks)
{
    struct transfer *send = &transfers[part], *receive = &transfers[PARTS + part];
    omp_event_handle_t received = 0, sent = 0;
#pragma omp task detach(received) depend(out : incoming[part])
    {
        MPI_Irecv(incoming[part], PART_LENGTH, MPI_DOUBLE, (rank + ranks - 1) % ranks, part,
                  MPI_COMM_WORLD, &receive->request);
        hand_over(receive, received);
    }
#pragma omp task depend(out : outgoing[part])
    for (int i = 0; i < PART_LENGTH; i++)
        outgoing[part][i] = rank + 1;
#pragma omp task detach(sent) depend(in : outgoing[part])
    {
        MPI_Isend(outgoing[part], PART_LENGTH, MPI_DOUBLE, (rank + 1) % ranks, part, MPI_COMM_WORLD,
                  &send->request);
        hand_over(send, sent);
    }
#pragma omp task depend(in : incoming[part])
    for (int i = 0; i < PART_LENGTH; i++)
        sums[part] += incoming[part][i];
}

int main(int argc, char **argv)
{
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    pthread_t progress;
    pthread_create(&progress, NULL, fulfil_completed, NULL);
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskgroup
    for (int part = 0; part < PARTS; part++)
        pass_part(part, rank, ranks);
    pthread_join(progress, NULL);

    double total = 0;
    for (int part = 0; part < PARTS; part++)
        total += sums[part];
    printf("rank %d received %d parts that add up to %.0f\n", rank, PARTS, total);
    MPI_Finalize();
    return 0;
}

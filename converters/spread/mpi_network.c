#include "converters/spread/mpi_network.h"

#include <mpi.h>
#include <time.h>

/* MPI's own waiting spins, and would take cores from the processes that have work. */
static void rest(long *nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = *nanoseconds}, nullptr);
    *nanoseconds = MIN(*nanoseconds + *nanoseconds / 8 + 1000, 5000000);
}

static void send_bytes(int peer, const void *bytes, size_t count)
{
    MPI_Request request;
    MPI_Isend(bytes, (int)count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
    int sent;
    /* A transfer in fragments needs this process to keep calling. */
    while (MPI_Test(&request, &sent, MPI_STATUS_IGNORE) == MPI_SUCCESS && !sent)
        rest(&(long){1000});
}

static size_t await_bytes(int peer)
{
    MPI_Status status;
    int arrived, count;
    long pause = 0;
    while (MPI_Iprobe(peer, 0, MPI_COMM_WORLD, &arrived, &status) == MPI_SUCCESS && !arrived)
        rest(&pause);
    MPI_Get_count(&status, MPI_BYTE, &count);
    return (size_t)count;
}

static void receive_bytes(int peer, void *bytes, size_t count)
{
    MPI_Recv(bytes, (int)count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static const struct worker_network *start(void)
{
    static struct worker_network network = {
        .send = send_bytes, .await = await_bytes, .receive = receive_bytes};
    int provided;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &network.own);
    MPI_Comm_size(MPI_COMM_WORLD, &network.size);
    return &network;
}

static void stop(void)
{
    MPI_Finalize();
}

__attribute__((visibility("default"))) const struct mpi_network weft_mpi_network = {start, stop};

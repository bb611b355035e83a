/* Kernels that do almost nothing but what a tracer records.
 * usage: overhead KERNEL OPERATIONS
 * Rank 0 prints the nanoseconds for one operation and its peak memory in KiB. */
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

#define NO_WORK() __asm__ volatile("")

static int rank, ranks;

/* Each thread creates an empty task, and waits after every 64. */
static void tasks(long operations)
{
#pragma omp parallel
    for (long done = 1; done <= operations; done++) {
#pragma omp task
        NO_WORK();
        if (done % 64 == 0) {
#pragma omp taskwait
        }
    }
}

/* A parallel loop of 64 empty iterations. */
static void regions(long operations)
{
    while (operations--) {
#pragma omp parallel for
        for (int i = 0; i < 64; i++)
            NO_WORK();
    }
}

/* A message of 8 bytes, in turn from rank 0 to rank 1 and back. */
static void pingpong(long operations)
{
    double ball = 0;
    for (long turn = rank; turn < operations + rank; turn++) {
        if (turn % 2)
            MPI_Recv(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        else
            MPI_Send(&ball, 1, MPI_DOUBLE, !rank, 0, MPI_COMM_WORLD);
    }
}

/* An exchange with both neighbours in a ring, then a sum over all ranks. */
static void halo(long operations)
{
    int neighbours[2] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    double sent[2] = {0}, received[2], total;
    while (operations--) {
        MPI_Request requests[4];
        for (int side = 0; side < 2; side++)
            MPI_Irecv(&received[side], 1, MPI_DOUBLE, neighbours[side], side, MPI_COMM_WORLD,
                      &requests[side]);
        for (int side = 0; side < 2; side++)
            MPI_Isend(&sent[side], 1, MPI_DOUBLE, neighbours[!side], side, MPI_COMM_WORLD,
                      &requests[2 + side]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Allreduce(received, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

/* A task that follows the one before it, on an address of its own. */
static inline void follow_cells(long operations, unsigned long step)
{
    unsigned long count = 1;
    while (count <= (unsigned long)operations)
        count *= 2;
    double *cells = malloc(sizeof *cells * count);
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < operations; i++) {
#pragma omp task depend(in : cells[i * step & (count - 1)]) \
    depend(out : cells[(i + 1) * step & (count - 1)])
        NO_WORK();
        if (i % 64 == 63) {
#pragma omp taskwait
        }
    }
    free(cells);
}

static void dependences(long operations)
{
    follow_cells(operations, 1);
}

/* No two neighbours come in a row, so the sealer needs its index and misses the cache. */
static void dependences_scattered(long operations)
{
    follow_cells(operations, 0x9e3779b1);
}

/* One chunk of a dynamic loop. */
static void chunks(long operations)
{
#pragma omp parallel for schedule(dynamic)
    for (long i = 0; i < operations; i++)
        NO_WORK();
}

/* Each thread sets and unsets a lock of its own. */
static void locks(long operations)
{
#pragma omp parallel
    {
        omp_lock_t lock;
        omp_init_lock(&lock);
        for (long i = 0; i < operations; i++) {
            omp_set_lock(&lock);
            omp_unset_lock(&lock);
        }
        omp_destroy_lock(&lock);
    }
}

/* An empty region of weft.h. */
static void marks(long operations)
{
    while (operations--) {
        weft_region_begin("mark");
        weft_region_end("mark");
    }
}

/* A probe that finds nothing. */
static void polls(long operations)
{
    for (int found; operations--;)
        MPI_Iprobe(MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

/* One of 2,000 messages that a single call waits for. */
static void requests(long operations)
{
    enum {
        BATCH = 2000
    };
    static MPI_Request pending[BATCH];
    static double cells[BATCH];
    for (; operations > 0; operations -= BATCH) {
        for (int i = 0; i < BATCH; i++) {
            if (rank)
                MPI_Irecv(&cells[i], 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, &pending[i]);
            else
                MPI_Isend(&cells[i], 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD, &pending[i]);
        }
        MPI_Waitall(BATCH, pending, MPI_STATUSES_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* A communicator is duplicated and freed. */
static void communicators(long operations)
{
    for (MPI_Comm copy; operations--; MPI_Comm_free(&copy))
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
}

static inline void put_and_flush(long operations, long puts_per_flush)
{
    double *cell, value = 0;
    MPI_Win window;
    MPI_Win_allocate(sizeof *cell, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    MPI_Win_lock_all(0, window);
    while (operations--) {
        MPI_Put(&value, 1, MPI_DOUBLE, !rank, 0, 1, MPI_DOUBLE, window);
        if (operations % puts_per_flush == 0)
            MPI_Win_flush(!rank, window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

/* A put of 8 bytes and a flush. */
static void puts_(long operations)
{
    put_and_flush(operations, 1);
}

/* One of 1,024 puts before a flush. */
static void puts_batched(long operations)
{
    put_and_flush(operations, 1024);
}

static long peak_kibibytes(void)
{
    char line[256];
    long peak = 0;
    FILE *status = fopen("/proc/self/status", "r");
    if (!status)
        return 0;
    while (!peak && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0)
            peak = atol(line + 6);
    fclose(status);
    return peak;
}

static const struct kernel {
    const char *name;
    void (*run)(long operations);
} kernels[] = {{"tasks", tasks},
               {"regions", regions},
               {"pingpong", pingpong},
               {"halo", halo},
               {"dependences", dependences},
               {"dependences-scattered", dependences_scattered},
               {"chunks", chunks},
               {"locks", locks},
               {"marks", marks},
               {"polls", polls},
               {"requests", requests},
               {"communicators", communicators},
               {"puts", puts_},
               {"puts-batched", puts_batched},
               {0}};

int main(int argc, char **argv)
{
    const struct kernel *kernel = kernels;
    while (argc == 3 && kernel->name && strcmp(kernel->name, argv[1]) != 0)
        kernel++;
    if (argc != 3 || !kernel->name) {
        fputs("usage: overhead KERNEL OPERATIONS\n", stderr);
        return 2;
    }
    int provided;
    long operations = atol(argv[2]);
    MPI_Init_thread(&argc, &argv, getenv("MULTIPLE") ? MPI_THREAD_MULTIPLE : MPI_THREAD_FUNNELED,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    kernel->run(10);
    MPI_Barrier(MPI_COMM_WORLD);

    double start = MPI_Wtime();
    kernel->run(operations);
    double seconds = MPI_Wtime() - start;
    if (rank == 0)
        printf("result %.1f %ld\n", 1e9 * seconds / (double)operations, peak_kibibytes());
    MPI_Finalize();
    return 0;
}

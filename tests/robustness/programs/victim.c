/* usage: victim COUNTS ROUNDS ENDING [PAUSE_MS]
 * Each thread numbers its steps in the trace, and counts those it has done in the file COUNTS,
 * which survives any kill. In the last round thread 1 of the last rank brings about the ending. */
#include "facts.h"

#include <errno.h>
#include <fcntl.h>
#include <omp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <weft.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

enum {
    THREADS = 2,
    STEPS_IN_A_ROUND = 200,
    MOST_RANKS = 64
};

static int rank, ranks = 1;

static void exit_in_handler(int signal)
{
    exit(7); /* NOLINT(bugprone-signal-handler): programs do this, so weft must stand it */
}

static void end(const char *ending)
{
    if (strcmp(ending, "segv") == 0)
        *(volatile int *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
    if (strcmp(ending, "kill") == 0)
        kill(getpid(), SIGKILL);
    if (strcmp(ending, "term") == 0)
        raise(SIGTERM);
    if (strcmp(ending, "exit") == 0)
        exit(5);
    if (strcmp(ending, "_exit") == 0)
        _exit(6);
#ifdef WITH_MPI
    if (strcmp(ending, "MPI_Abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 9);
#endif
}

static void take_steps(_Atomic uint64_t *count, uint64_t *sum)
{
    for (int i = 0; i < STEPS_IN_A_ROUND; i++) {
#pragma omp task if (0)
        *sum += *count;
        errno = EDOM;
        weft_value("step", (double)(*count + 1));
        if (errno != EDOM)
            abort();
        ++*count;
    }
}

int main(int argc, char **argv)
{
#ifdef WITH_MPI
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    const char *ending = argv[3];
    if (strcmp(ending, "handler") == 0)
        signal(SIGTERM, exit_in_handler);
    size_t size = sizeof(uint64_t[MOST_RANKS][THREADS]);
    int file = open(argv[1], O_RDWR | O_CREAT, 0666);
    if (file < 0 || ftruncate(file, (off_t)size) != 0)
        return 99;
    _Atomic uint64_t *counts = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);

    uint64_t sum = 0;
    for (long left = strtol(argv[2], NULL, 10); left--;) {
#pragma omp parallel num_threads(THREADS) reduction(+ : sum)
        {
            take_steps(&counts[rank * THREADS + omp_get_thread_num()], &sum);
            if (!left && rank == ranks - 1 && omp_get_thread_num() == 1)
                end(ending);
        }
#ifdef WITH_MPI
        MPI_Sendrecv_replace(&sum, 1, MPI_UINT64_T, (rank + 1) % ranks, 0,
                             (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
#endif
        if (argc > 4)
            nap(strtol(argv[4], NULL, 10));
    }
    if (rank == 0)
        fact("sum", (long long)sum);
    /* Until the test closes standard input. */
    while (strcmp(ending, "wait") == 0 && getchar() != EOF) {
    }
#ifdef WITH_MPI
    /* Open MPI 4's mpirun may crash or hang if a rank dies while another is in MPI_Finalize. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
#endif
    return strcmp(ending, "fail") == 0 ? 42 : 0;
}

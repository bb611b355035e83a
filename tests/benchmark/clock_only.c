/* The floor for any tracer: a tool that reads the clock at each event of overhead.c, and keeps
 * nothing. It sees MPI and LLVM's OpenMP runtime. */
#include <mpi.h>
#include <omp-tools.h>
#include <time.h>

static void read_clock(void)
{
#ifdef __x86_64__
    __asm__ volatile("" ::"r"(__builtin_ia32_rdtsc()));
#else
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
#endif
}

static int initialize(ompt_function_lookup_t lookup, int device, ompt_data_t *unused)
{
    static const ompt_callbacks_t events[] = {
        ompt_callback_parallel_begin, ompt_callback_parallel_end,   ompt_callback_implicit_task,
        ompt_callback_sync_region,    ompt_callback_work,           ompt_callback_dispatch,
        ompt_callback_task_create,    ompt_callback_task_schedule,  ompt_callback_mutex_acquire,
        ompt_callback_mutex_acquired, ompt_callback_mutex_released, ompt_callback_dependences};
    ompt_set_callback_t listen = (ompt_set_callback_t)lookup("ompt_set_callback");
    for (unsigned i = 0; i < sizeof events / sizeof *events; i++)
        listen(events[i], read_clock);
    return 1;
}

static void finalize(ompt_data_t *unused)
{
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    return &tool;
}

#define TIMED(name, parameters, ...)       \
    int name parameters                    \
    {                                      \
        read_clock();                      \
        int result = P##name(__VA_ARGS__); \
        read_clock();                      \
        return result;                     \
    }
#define DATA(qualifier) qualifier void *buf, int count, MPI_Datatype datatype

/* clang-format off */
TIMED(MPI_Send, (DATA(const), int dest, int tag, MPI_Comm comm),
      buf, count, datatype, dest, tag, comm)
TIMED(MPI_Recv, (DATA(), int source, int tag, MPI_Comm comm, MPI_Status *status),
      buf, count, datatype, source, tag, comm, status)
TIMED(MPI_Isend, (DATA(const), int dest, int tag, MPI_Comm comm, MPI_Request *request),
      buf, count, datatype, dest, tag, comm, request)
TIMED(MPI_Irecv, (DATA(), int source, int tag, MPI_Comm comm, MPI_Request *request),
      buf, count, datatype, source, tag, comm, request)
TIMED(MPI_Waitall, (int count, MPI_Request *requests, MPI_Status *statuses),
      count, requests, statuses)
TIMED(MPI_Allreduce, (const void *sendbuf, DATA(), MPI_Op op, MPI_Comm comm),
      sendbuf, buf, count, datatype, op, comm)
TIMED(MPI_Iprobe, (int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
      source, tag, comm, flag, status)
TIMED(MPI_Comm_dup, (MPI_Comm comm, MPI_Comm *newcomm), comm, newcomm)
TIMED(MPI_Comm_free, (MPI_Comm *comm), comm)
TIMED(MPI_Put, (DATA(const), int rank, MPI_Aint disp, int size, MPI_Datatype type, MPI_Win win),
      buf, count, datatype, rank, disp, size, type, win)
TIMED(MPI_Win_flush, (int rank, MPI_Win win), rank, win)

#include "scene.h"

#include <setjmp.h>
#include <signal.h>

static int data[8];

static void exchange(int tag)
{
    MPI_Sendrecv(data, 1, MPI_INT, (rank + 1) % ranks, tag, data + 1, 1, MPI_INT,
                 (rank + ranks - 1) % ranks, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void polls(void)
{
    MPI_Request request, none = MPI_REQUEST_NULL;
    int flag;
    long long between = 0;
    MPI_Irecv(data, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (long i = 0; i < argument; i++) {
        MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
        if (i % (argument / 10) == 0) {
            long long start = now();
            nap(3);
            between += now() - start;
        }
        MPI_Test(&none, &flag, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    }
    MPI_Send(data + 1, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    fact("polls", 3 * argument);
    fact("between", between);
}

static __attribute__((noinline)) void inner(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static __attribute__((noinline)) void outer(void)
{
    NEXT_LINE("first");
    inner();
    NEXT_LINE("second");
    inner();
}

static void callers(void)
{
    NEXT_LINE("outermost");
    outer();
}

static void fails(int error)
{
    fact("failed", error != MPI_SUCCESS);
}

static void errors(void)
{
    MPI_Request request;
    MPI_Datatype uncommitted;
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Type_contiguous(2, MPI_INT, &uncommitted);
    fails(MPI_Send(data, 1, uncommitted, 1 - rank, 0, MPI_COMM_WORLD));
    fails(MPI_Send(data, 1, MPI_DATATYPE_NULL, 1 - rank, 0, MPI_COMM_WORLD));
    fails(MPI_Isend(data, -1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &request));
    fails(MPI_Irecv(data, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD, &request));
    fails(MPI_Bcast(data, 1, MPI_INT, ranks, MPI_COMM_WORLD));
    fails(MPI_Sendrecv(data, 1, MPI_INT, 1 - rank, 0, data + 1, 1, MPI_INT, ranks, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    /* A truncated message is taken all the same. */
    MPI_Send(data, 4, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
    fails(MPI_Recv(data, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE));
    exchange(0);
}

static jmp_buf before_the_error;

/* There if weft is built with AddressSanitizer, which then is loaded too late to see a jump. */
void __asan_handle_no_return(void) __attribute__((weak));

static void jump_out(MPI_Comm *comm, int *error, ...)
{
    if (__asan_handle_no_return)
        __asan_handle_no_return();
    longjmp(before_the_error, 1);
}

static __attribute__((noinline)) void barrier_from_deep_below(void)
{
    char name[MPI_MAX_PROCESSOR_NAME + 4096];
    int length;
    MPI_Get_processor_name(name, &length);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void thrown_out(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (!setjmp(before_the_error))
        MPI_Send(data, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD);
    barrier_from_deep_below();

    static MPI_Request request;
    MPI_Irecv(data + 2, 1, MPI_INT, rank, 9, MPI_COMM_WORLD, &request);
    MPI_Send(data, 1, MPI_INT, rank, 9, MPI_COMM_WORLD);
    if (!setjmp(before_the_error))
        MPI_Send(data, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD);
    for (int is_done = false; !is_done;)
        MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
    exchange(0);
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *state)
{
    exchange(5);
    return MPI_Barrier(MPI_COMM_WORLD);
}

static void callbacks(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    for (int i = 0; i < argument; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_WORLD, &copy);
        MPI_Comm_set_attr(copy, key, NULL);
        MPI_Comm_free(&copy);
    }
}

/* Only one rank does it from inside MPI_Finalize. */
static void last_words(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    if (rank == 0)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    else
        say_goodbye(MPI_COMM_SELF, key, NULL, NULL);
}

static void unfinalized(void)
{
    exchange(0);
    exit(0);
}

/* Each rank waits for something that never comes, until a timer kills it. */
static void stuck(void)
{
    MPI_Request requests[3];
    MPI_Barrier(MPI_COMM_WORLD);
    timer_t timer;
    timer_create(CLOCK_PROCESS_CPUTIME_ID,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    MPI_Irecv(data, 1, MPI_INT, 0, 11, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(data + 1, 1, MPI_INT, MPI_ANY_SOURCE, 12, MPI_COMM_WORLD, &requests[1]);
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 100000000}, NULL);
    if (argument == 0)
        MPI_Ssend(data, 1, MPI_INT, 0, 13, MPI_COMM_WORLD);
    else if (argument == 1)
        MPI_Probe(0, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

/* A wildcard receive is open from the first moment, and must get the program's own message. */
static void ring(void)
{
    MPI_Status status;
    for (int round = 0; round < 20; round++) {
        data[0] = rank + round;
        MPI_Sendrecv(data, 1, MPI_INT, (rank + 1) % ranks, round, data + 1, 1, MPI_INT,
                     MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &status);
        if (status.MPI_TAG != round || data[1] != (rank + ranks - 1) % ranks + round)
            abort();
        nap(argument);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    fact("finished", rank);
}

/* Small sends are complete at once, and may all have one handle. */
static void batches(void)
{
    static const int counts[] = {1, 255, 255, 256, 600, 1};
    static MPI_Request requests[600];
    for (size_t batch = 0; batch < sizeof counts / sizeof *counts; batch++) {
        for (int i = 0; i < counts[batch]; i++) {
            MPI_Isend(data, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]);
            MPI_Recv(data + 1, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
        MPI_Waitall(counts[batch], requests, MPI_STATUSES_IGNORE);
        if (rank == 0)
            fact("sends", counts[batch]);
    }
}

static void spawn(void)
{
    MPI_Comm other, joined;
    MPI_Comm_get_parent(&other);
    bool is_child = other != MPI_COMM_NULL;
    if (!is_child)
        MPI_Comm_spawn(getenv("CHILD"), (char *[]){"spawn", NULL}, 1, MPI_INFO_NULL, 0,
                       MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE);
    MPI_Intercomm_merge(other, !is_child, &joined);
    MPI_Comm_rank(joined, &data[0]);
    MPI_Sendrecv_replace(data, 1, MPI_INT, (data[0] + 1) % 3, 0, (data[0] + 2) % 3, 0, joined,
                         MPI_STATUS_IGNORE);
    MPI_Barrier(other);
    fact("got", data[0]);
    MPI_Comm_free(&joined);
    MPI_Comm_disconnect(&other);
}

MAIN(SCENE(polls), SCENE(callers), SCENE(errors), SCENE(thrown_out), SCENE(callbacks),
     SCENE(last_words), SCENE(unfinalized), SCENE(stuck), SCENE(ring), SCENE(batches), SCENE(spawn))

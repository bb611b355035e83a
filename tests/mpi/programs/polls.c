/* Polling loops that are fast enough for weft to time only a sample of them. */
#include "scene.h"

#include <dlfcn.h>

static long long idle_polls;

static bool count(bool has_found)
{
    idle_polls += !has_found;
    return has_found;
}

enum {
    WAYS = 7
};

/* Each way to poll one request or several, with the statuses ignored. The last is not null. */
static bool poll_once(int way, MPI_Request *requests)
{
    int flag, index, indices[3], several = way % 2 ? 1 : way == 2 ? 2 : 3;
    requests += 3 - several;
    if (way == 0)
        MPI_Test(&requests[2], &flag, MPI_STATUS_IGNORE);
    else if (way <= 2)
        MPI_Testany(several, requests, &index, &flag, MPI_STATUS_IGNORE);
    else if (way <= 4)
        MPI_Testall(several, requests, &flag, MPI_STATUSES_IGNORE);
    else
        MPI_Testsome(several, requests, &flag, indices, MPI_STATUSES_IGNORE);
    return count(flag);
}

/* Message i has the tag i and i bytes. */
static void finds(void)
{
    static char data[4096];
    for (int i = 0; i < argument; i++) {
        MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
        MPI_Message message;
        int flag = 0;
        if (rank == 0) {
            nap(1);
            MPI_Send(data, i, MPI_BYTE, 1, i, MPI_COMM_WORLD);
        } else if (i % (WAYS + 1) < WAYS) {
            MPI_Irecv(data, sizeof data, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                      &requests[2]);
            while (!poll_once(i % (WAYS + 1), requests)) {
            }
        } else {
            do
                MPI_Improbe(0, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, &message, MPI_STATUS_IGNORE);
            while (!count(flag));
            MPI_Mrecv(data, sizeof data, MPI_BYTE, &message, MPI_STATUS_IGNORE);
        }
    }
    if (rank == 1)
        fact("polls", idle_polls);
}

/* Bursts of polls, and after each that many nanoseconds of computation. */
static void bursts(void)
{
    long long polling = 0;
    for (long long end = now() + 300000000, start, stop; (start = now()) < end;) {
        for (int i = 0, flag; i < 300; i++)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        for (stop = now(); now() < stop + argument;) {
        }
        polling += stop - start;
    }
    fact("polling", polling);
}

static long long slow_time;

static int progress_slowly(void)
{
    static int calls;
    if (++calls % 300 == 0) {
        long long start = now(), stop;
        while ((stop = now()) < start + argument) {
        }
        slow_time += stop - start;
    }
    return 0;
}

/* A steady loop in which a few polls take that many nanoseconds, as if they moved data. */
static void some_slow(void)
{
    int (*add_progress)(int (*)(void)) = dlsym(RTLD_DEFAULT, "opal_progress_register");
    add_progress(progress_slowly);
    for (long long end = now() + 300000000; now() < end;)
        for (int i = 0, flag; i < 1000; i++)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    fact("slow", slow_time);
}

/* Short loops that give up. A send to nobody ends each. */
static void gives_up(void)
{
    for (int round = 0; round < argument; round++) {
        for (int i = 0, flag; i < 200 + round; i++)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Send(NULL, 0, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
        fact("sent", now());
    }
}

MAIN(SCENE(finds), SCENE(bursts), SCENE(some_slow), SCENE(gives_up))

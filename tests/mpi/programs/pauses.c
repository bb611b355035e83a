#include "scene.h"

#define ROUNDS 60
#define BATCH 4
#define LONGEST (3 * ROUNDS * BATCH + 1)

static bool is_recording = true;
static unsigned seed;

static int choose(int choices)
{
    return rand_r(&seed) / 16 % choices;
}

static void maybe_switch(void)
{
    if (choose(7) == 0)
        MPI_Pcontrol(is_recording = !is_recording);
}

static int size_of(int sender, int number)
{
    return 1 + sender * ROUNDS * BATCH + number;
}

/* Leaves the request null if the message has arrived. */
static void post(char *buffer, int source, MPI_Comm comm, MPI_Request *request)
{
    int way = choose(5), tag = choose(2) ? 0 : MPI_ANY_TAG;
    MPI_Message message;
    source = choose(2) ? source : MPI_ANY_SOURCE;
    *request = MPI_REQUEST_NULL;
    if (way == 0) {
        MPI_Recv(buffer, LONGEST, MPI_CHAR, source, tag, comm, MPI_STATUS_IGNORE);
    } else if (way == 1) {
        MPI_Recv_init(buffer, LONGEST, MPI_CHAR, source, tag, comm, request);
        MPI_Start(request);
    } else if (way == 2) {
        MPI_Mprobe(source, tag, comm, &message, MPI_STATUS_IGNORE);
        maybe_switch();
        MPI_Imrecv(buffer, LONGEST, MPI_CHAR, &message, request);
    } else {
        MPI_Irecv(buffer, LONGEST, MPI_CHAR, source, tag, comm, request);
    }
}

static void finish(MPI_Request *requests)
{
    for (int first = choose(BATCH), i = 0; i < BATCH; i++) {
        MPI_Request *request = &requests[(first + 3 * i) % BATCH];
        maybe_switch();
        if (choose(2))
            MPI_Wait(request, MPI_STATUS_IGNORE);
        for (int is_done = false; !is_done;)
            MPI_Test(request, &is_done, MPI_STATUS_IGNORE);
        if (*request != MPI_REQUEST_NULL)
            MPI_Request_free(request);
    }
}

/* All messages around a ring have one tag and a size of their own. Each rank pauses when it likes,
 * and tells which sends and receives it began while recording. */
static void at_random(void)
{
    static char out[LONGEST], in[BATCH][LONGEST];
    int left = (rank + ranks - 1) % ranks;
    seed = (unsigned)(argument * 100 + rank);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request sends[BATCH], receives[BATCH];
        MPI_Comm comm;
        maybe_switch();
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm used = round % 4 ? MPI_COMM_WORLD : comm;
        for (int i = 0; i < BATCH; i++) {
            int size = size_of(rank, round * BATCH + i);
            maybe_switch();
            if (is_recording)
                fact("sent", size);
            MPI_Isend(out, size, MPI_CHAR, (rank + 1) % ranks, 0, used, &sends[i]);
        }
        for (int i = 0; i < BATCH; i++) {
            maybe_switch();
            if (is_recording)
                fact("received", size_of(left, round * BATCH + i));
            post(in[i], left, used, &receives[i]);
        }
        finish(receives);
        finish(sends);
        maybe_switch();
        MPI_Bcast(out, 1 + round, MPI_CHAR, 0, MPI_COMM_WORLD);
        MPI_Comm_free(&comm);
    }
}

static void for_long(void)
{
    int in, out = 0, flag;
    MPI_Request requests[3];
    MPI_Recv_init(&in, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &requests[2]);
    MPI_Pcontrol(0);
    for (long i = 0; i < argument; i++) {
        MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Iprobe(0, 1, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Pcontrol(1);
    MPI_Request_free(&requests[2]);
}

static void resumed(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
    MPI_Bcast(&argument, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    MPI_Pcontrol(2);
    MPI_Bcast(&argument, 1, MPI_LONG, 0, MPI_COMM_WORLD);
}

MAIN(SCENE(at_random), SCENE(for_long), SCENE(resumed))

/* A program made of scenes: its first argument names the one to run between Init and Finalize. */
#pragma once

#include "facts.h"

#include <mpi.h>
#include <stdlib.h>
#include <string.h>

static int rank, ranks;
static long argument;

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(name) {#name, name}

static inline int play(int argc, char **argv, const struct scene *scene)
{
    while (scene->name && (argc < 2 || strcmp(scene->name, argv[1]) != 0))
        scene++;
    if (!scene->name)
        return 2;
    /* In one piece, so that the lines of several ranks do not mix. */
    setvbuf(stdout, NULL, _IOFBF, BUFSIZ);
    argument = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    scene->play();
    MPI_Finalize();
    return 0;
}

#define MAIN(...)                                                          \
    int main(int argc, char **argv)                                        \
    {                                                                      \
        return play(argc, argv, (const struct scene[]){__VA_ARGS__, {0}}); \
    }

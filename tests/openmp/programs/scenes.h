/* A program with several scenes runs the one that its argument names. */
#pragma once

#include "facts.h"

#include <omp.h>
#include <pthread.h>
#include <string.h>
#include <weft.h>

struct scene {
    const char *name;
    void (*play)(void);
};

#define SCENE(name) {#name, name}
#define SCENES(...)                                                   \
    int main(int argc, char **argv)                                   \
    {                                                                 \
        static const struct scene scenes[] = {__VA_ARGS__};           \
        for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) { \
            if (argc == 2 && strcmp(argv[1], scenes[i].name) == 0) {  \
                scenes[i].play();                                     \
                return 0;                                             \
            }                                                         \
        }                                                             \
        return 2;                                                     \
    }

/* Puts the thread's own view of itself into the trace, at the place where it stands. */
static inline void tell_thread_number(void)
{
    weft_value("thread number", omp_get_thread_num());
}

/* Small offload programs; the argument picks one. */
#include "facts.h"

#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <weft.h>

static char a[1000], b[200], c[30];

static void pause_some(void)
{
#pragma omp target enter data map(to : a)
    weft_pause();
#pragma omp target enter data map(to : b)
#pragma omp target exit data map(from : a)
#pragma omp target
    b[0]++;
    weft_resume();
#pragma omp target map(c)
    c[0]++;
#pragma omp target exit data map(delete : b)
}

static void die(void)
{
#pragma omp target map(c)
    c[0]++;
#pragma omp target map(a)
    a[0] = (char)raise(SIGKILL);
}

/* This has an effect only if the OpenMP runtime has not started yet. */
static void configure_late(void)
{
    setenv("OMP_NUM_THREADS", "7", 1);
#pragma omp target map(c)
    c[0]++;
    fact("threads", omp_get_max_threads());
}

static void repeat_copy(void)
{
    for (int i = 0; i < 50; i++) {
#pragma omp target map(to : a) map(from : c)
        c[0] = a[0];
    }
}

int main(int argc, char **argv)
{
    if (strcmp(argv[1], "pause") == 0)
        pause_some();
    else if (strcmp(argv[1], "die") == 0)
        die();
    else if (strcmp(argv[1], "configure") == 0)
        configure_late();
    else
        repeat_copy();
    return 0;
}

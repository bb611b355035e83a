/* Tasks that each write one cell: sweeps up and down an array, between runs of scattered cells. */
#include "facts.h"

#include <stdlib.h>

#ifndef TASKS
#define TASKS 6000
#endif

int main(void)
{
    static char cells[TASKS];
#pragma omp parallel
#pragma omp single
    for (int task = 0, low = TASKS / 2, high = low; task < TASKS; task++) {
        unsigned short seed[3] = {(unsigned short)task, (unsigned short)(task * task), 1};
        int stage = task / 500 % 3;
        int cell = stage == 0   ? high++
                   : stage == 1 ? --low
                                : low - 50 + (int)(nrand48(seed) % (high - low + 100));
        fact("cell", cell);
#pragma omp task depend(inout : cells[cell])
        cells[cell]++;
    }
}

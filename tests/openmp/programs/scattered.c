/* Tasks that each write one cell: sweeps up an array, between runs of scattered cells. */
#include "facts.h"

#include <stdlib.h>

#define TASKS 6000

int main(void)
{
    static char cells[TASKS];
#pragma omp parallel
#pragma omp single
    for (int task = 0, swept = 0; task < TASKS; task++) {
        unsigned short seed[3] = {(unsigned short)task, (unsigned short)(task * task), 1};
        int cell = task / 500 % 2 ? (int)(nrand48(seed) % (swept + 50)) : swept++;
        fact("cell", cell);
#pragma omp task depend(inout : cells[cell])
        cells[cell]++;
    }
}

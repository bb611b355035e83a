/* Only the taskwait orders the reader after the writer, which ends once both have been made. */
#include "openmp/programs/scenes.h"

int main(void)
{
    int written = 0, linked = 0, all_made = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    {
#pragma omp task depend(out : written)
        {
            await_flag(&all_made, 1);
            written = 7;
        }
#pragma omp taskwait depend(in : written) depend(out : linked) nowait
#pragma omp task depend(in : linked)
        fact("read", written + linked);
        raise_flag(&all_made);
    }
    return 0;
}

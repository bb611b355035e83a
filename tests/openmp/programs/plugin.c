/* Built twice, so that the same addresses stand for other lines. */
#include "facts.h"

void run(void);

#ifdef SECOND
#line 1000
#endif
void run(void)
{
    NEXT_LINE("plugin");
#pragma omp parallel num_threads(1)
    fact("done", 1);
    fact("done", 1);
}

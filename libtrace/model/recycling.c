#include "libtrace/model/recycling.h"

thread_local void *recycled[MOST_RECYCLED_WORDS + 1];

void recycling_clear(void)
{
    for (size_t words = 0; words <= MOST_RECYCLED_WORDS; words++)
        while (recycled[words])
            g_free(recycling_take(&recycled[words], 0));
}

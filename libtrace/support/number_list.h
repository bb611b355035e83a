/* Lists of ranks, threads or CPUs as text. The caller frees the results. */
#pragma once

#include <glib.h>

/* Such as "0-3,8", from an array of uint32_t in any order, which may repeat. */
char *number_list_format(const GArray *numbers);
/* Such as "rank 3" or "ranks 0-3,8". */
char *number_list_name(const char *noun, const GArray *numbers);

#include "libtrace/support/number_list.h"

#include "libtrace/support/order.h"

#include <stdint.h>
#include <string.h>

static int by_value(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return ORDER(a, b);
}

char *number_list_format(const GArray *numbers)
{
    g_autoptr(GArray) sorted = g_array_copy((GArray *)numbers);
    g_array_sort(sorted, by_value);
    const uint32_t *at = (const uint32_t *)sorted->data;
    GString *text = g_string_new("");
    for (unsigned first = 0, last; first < sorted->len; first = last + 1) {
        for (last = first; last + 1 < sorted->len && at[last + 1] - at[last] <= 1;)
            last++;
        g_string_append_printf(text, "%s%u", first ? "," : "", at[first]);
        if (at[last] > at[first])
            g_string_append_printf(text, "-%u", at[last]);
    }
    return g_string_free(text, false);
}

char *number_list_name(const char *noun, const GArray *numbers)
{
    g_autofree char *list = number_list_format(numbers);
    return g_strdup_printf("%s%s %s", noun, strpbrk(list, ",-") ? "s" : "", list);
}

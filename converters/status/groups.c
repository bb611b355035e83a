#include "converters/status/groups.h"

#include <string.h>

void groups_free(struct groups *groups)
{
    if (!groups)
        return;
    g_hash_table_unref(groups->by_text);
    g_ptr_array_unref(groups->list);
    g_free(groups);
}

static void group_free(void *data)
{
    struct group *group = data;
    groups_free(group->details);
    g_array_unref(group->members);
    g_free(group->text);
    g_free(group);
}

struct groups *groups_new(void)
{
    struct groups *groups = g_new(struct groups, 1);
    *groups = (struct groups){g_ptr_array_new_with_free_func(group_free),
                              g_hash_table_new(g_str_hash, g_str_equal)};
    return groups;
}

struct group *groups_add(struct groups *groups, const char *text, uint32_t member,
                         uint64_t duration)
{
    struct group *group = g_hash_table_lookup(groups->by_text, text);
    if (!group) {
        group = g_new(struct group, 1);
        *group = (struct group){g_strdup(text), g_array_new(false, false, sizeof member), duration,
                                duration, groups_new()};
        g_ptr_array_add(groups->list, group);
        g_hash_table_insert(groups->by_text, group->text, group);
    }
    g_array_append_val(group->members, member);
    group->shortest = MIN(group->shortest, duration);
    group->longest = MAX(group->longest, duration);
    return group;
}

char *group_describe_duration(const struct group *group)
{
    g_autofree char *shortest = g_strdup_printf("%.1f", (double)group->shortest / 1e9);
    g_autofree char *longest = g_strdup_printf("%.1f", (double)group->longest / 1e9);
    return strcmp(shortest, longest) == 0 ? g_strdup_printf("%s s", longest)
                                          : g_strdup_printf("%s to %s s", shortest, longest);
}

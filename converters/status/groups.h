/* Gathers ranks, or threads, of which the same is to be said. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct group {
    char *text;
    GArray *members;
    uint64_t shortest, longest; /* of the members' durations */
    struct groups *details;
};

typedef struct groups {
    GPtrArray *list; /* in the order of their first members */
    GHashTable *by_text;
} Groups;

struct groups *groups_new(void);
void groups_free(struct groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

struct group *groups_add(struct groups *groups, const char *text, uint32_t member,
                         uint64_t duration);

/* Such as "1.5 to 2.0 s". The caller frees it. */
char *group_describe_duration(const struct group *group);

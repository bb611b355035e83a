#include "libtrace/format/constructs.h"

#include <otf2/otf2.h>
#include <string.h>

#define AS_INFO(id, name, qualifier, role, subsystem, activity, is_label)                     \
    {CONSTRUCT_##id,      name,    qualifier, OTF2_REGION_ROLE_##role, SUBSYSTEM_##subsystem, \
     ACTIVITY_##activity, is_label},
const struct construct_info constructs[CONSTRUCT_COUNT] = {CONSTRUCTS(AS_INFO)};

static const char *after_prefix(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : nullptr;
}

const struct construct_info *construct_find(const char *canonical_name)
{
    for (const struct construct_info *row = constructs; row < constructs + CONSTRUCT_COUNT; row++) {
        const char *rest = after_prefix(after_prefix(canonical_name, row->name), row->qualifier);
        if (rest && (!*rest || after_prefix(rest, " @")))
            return row;
    }
    return nullptr;
}

/* The words for the model's values. */
#include "libtrace/model/entities.h"

#define AS_TEXTS(id, key, label) {key, label},
static const struct {
    const char *key, *label;
} states[] = {STATES(AS_TEXTS)};

const char *state_key(enum state state)
{
    return states[state].key;
}

const char *state_label(enum state state)
{
    return states[state].label;
}

const char *region_kind_name(enum region_kind kind)
{
    static const char *const names[] = {"code", "user", "mpi", "openmp"};
    return names[kind];
}

const char *device_name(const struct definitions *definitions, uint32_t device)
{
    return definitions_text(
        definitions, device == DEF_NONE ? DEF_NONE : definitions->location_groups.at[device].name);
}

const char *device_operation_name(enum device_operation_kind kind)
{
    static const char *const names[] = {"kernel", "to_device", "from_device", "allocate", "free"};
    return names[kind];
}

const char *kernel_mode_name(uint32_t mode)
{
    static const char *const names[] = {"unknown", "generic", "SPMD", "generic turned SPMD",
                                        "host"};
    return names[mode < G_N_ELEMENTS(names) ? mode : 0];
}

char *plain_line(char *text)
{
    char *to = text;
    for (const char *from = text; *from; from++) {
        bool is_c1 = (guchar)from[0] == 0xc2 && (guchar)from[1] >= 0x80 && (guchar)from[1] < 0xa0;
        from += is_c1;
        *to++ = (char)(is_c1 || g_ascii_iscntrl(*from) ? ' ' : *from);
    }
    *to = '\0';
    return text;
}

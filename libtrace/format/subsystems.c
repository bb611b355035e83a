#include "libtrace/format/subsystems.h"

#define AS_LABEL(id, label) label,
static const char *const labels[SUBSYSTEM_COUNT] = {"None", SUBSYSTEMS(AS_LABEL)};

const char *subsystem_label(enum subsystem subsystem)
{
    return labels[subsystem];
}

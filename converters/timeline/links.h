/* The arrows of a timeline, which Paraver draws as lines and Perfetto as flows. */
#pragma once

#include "libtrace/model/model.h"

/* id, name in --lines, label */
#define LINK_KINDS(X)                          \
    X(MESSAGE, "messages", "Message")          \
    X(CREATION, "creations", "Task creation")  \
    X(DEPENDENCE, "dependences", "Dependence") \
    X(LAUNCH, "launches", "Kernel launch")     \
    X(TRANSFER, "transfers", "Device transfer")

#define AS_LINK_KIND(id, ...) LINK_##id,
enum link_kind {
    LINK_KINDS(AS_LINK_KIND) LINK_KIND_COUNT
};
#undef AS_LINK_KIND

extern const char *const link_names[LINK_KIND_COUNT + 1], *const link_labels[LINK_KIND_COUNT];

/* Both ends lie in the selection, and `to` is never before `from`. */
struct link {
    enum link_kind kind;
    struct moment from, to;
    uint64_t bytes;
    const struct message *message; /* or nullptr */
};

struct links {
    struct model *model;
    unsigned kinds; /* a bit for each kind that is wanted */
    void (*draw)(void *context, const struct link *link);
    void *context;
};

/* `links` must last until the model has run. */
void links_observe(struct links *links);

#define LINES_OPTION(text)                                                                     \
    {                                                                                          \
        "lines",                                                                               \
        0,                                                                                     \
        0,                                                                                     \
        G_OPTION_ARG_STRING,                                                                   \
        text,                                                                                  \
        "Arrows to draw, of messages,creations,dependences,launches,transfers (default: all)", \
        "LIST"}

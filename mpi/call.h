/* One call of an MPI function, on its way from an entry point to the code of its shape.
 *
 * Every argument of an MPI function fits a machine word. Entry points hand on the words as they
 * came, which is right whatever library and binding they are meant for. The code of a shape reads
 * them by the names in the function's row. */
#pragma once

#include "libruntime/thread.h"
#include "libtrace/format/mpi_calls.h"
#include "mpi/library.h"

#pragma GCC visibility push(hidden)

typedef uintptr_t word;
#define WORD_LIMIT 14
typedef word any_function(word, word, word, word, word, word, word, word, word, word, word, word,
                          word, word);
typedef word short_function(word, word, word, word, word, word);

/* Where each parameter stands, from 1. Word 0 is 0, and stands for those that a function lacks. */
/* clang-format off */
struct positions {
    uint8_t buffer, count, type, counts, types, peer, tag, root, comm;
    uint8_t recv_buffer, recv_count, recv_type, recv_counts, recv_types, source, recv_tag;
    uint8_t request, message, status, statuses, flag, done, indices;
    uint8_t new_comm, old_comm, group, name, level;
    uint8_t window, new_window, old_window, lock, op;
    uint8_t file, new_file, old_file, access, offset, whence;
    /* No shape reads these. */
    uint8_t argc, argv, bridge, cancel, code, color, degrees, descriptor, dims, displs, edges,
            expected, first, handle, handler, hints, info, key, label, last, leader, local_comm,
            none, periods, port, provided, query, recv_displs, release, remote_group,
            remote_leader, reorder, size, sources, state, target_count, target_type,
            target_weights, targets, unit, weights;
};
/* clang-format on */

struct row {
    uint16_t value;
    uint8_t shape, mode, variant, arity;
    struct positions at;
};

/* Of a real call that was made before weft knew that it would have to note it. */
struct outcome {
    word result;
    const MPI_Request *requests_before;
};

struct call {
    const struct row *row;
    any_function *real;
    word *words;
    const void *return_address;
    const struct outcome *outcome; /* mostly nullptr */
    word result;
    site_id site;
    bool is_noted; /* false in a pause */
    bool is_large; /* counts are MPI_Count */
};

#define HAS(name) (call->row->at.name != 0)
#define WORD(name) (call->words[call->row->at.name])
#define ARG(type, name) ((type)WORD(name))
#define COUNT(name) (call->is_large ? ARG(MPI_Count, name) : ARG(int, name))

/* Each makes the real call once. */
#define AS_DECLARATION(SHAPE, shape) void wrap_##shape(struct call *call);
MPI_SHAPES(AS_DECLARATION)
#undef AS_DECLARATION

/* From the end of MPI_Init to the start of MPI_Finalize, if MPI is recorded. */
extern _Atomic bool mpi_is_traced;

ALWAYS_INLINE word call_with(any_function *function, const word *w, unsigned arity)
{
    /* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): the function ignores spare words */
    if (arity <= 6)
        return ((short_function *)(void (*)(void))function)(w[1], w[2], w[3], w[4], w[5], w[6]);
    return function(w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                    w[13], w[14]);
    /* NOLINTEND(clang-analyzer-core.CallAndMessage) */
}

/* Whether a call that returned an error still did its work, as a truncated receive does. */
bool error_leaves_results(int error);

/* Makes the real call. False if it failed. */
ALWAYS_INLINE bool call_real(struct call *call)
{
    call->result = call->outcome ? call->outcome->result
                                 : call_with(call->real, call->words, call->row->arity);
    return LIKELY((int)call->result == MPI_SUCCESS) || error_leaves_results((int)call->result);
}

/* Where the status or statuses will be: in `spare`, if the program ignores them. */
ALWAYS_INLINE const MPI_Status *call_keep_status(struct call *call, MPI_Status *spare)
{
    if (HAS(statuses) && HAS(request)) {
        if (ARG(MPI_Status *, statuses) == MPI_STATUSES_IGNORE)
            WORD(statuses) = (word)spare;
        return ARG(MPI_Status *, statuses);
    }
    if (HAS(status) && ARG(MPI_Status *, status) == MPI_STATUS_IGNORE)
        WORD(status) = (word)spare;
    return ARG(MPI_Status *, status);
}

void note_callers(const void *return_address, uint64_t clock);

ALWAYS_INLINE uint64_t call_begins_at(const struct call *call, uint64_t clock)
{
    if (UNLIKELY(recorder.settings.callers))
        note_callers(call->return_address, clock);
    return clock;
}

/* Notes a record that begins the call. */
#define BEGIN(name, clock, ...) \
    NOTE(name, call_begins_at(call, clock), call->row->value, call->site __VA_OPT__(, ) __VA_ARGS__)

/* These two do nothing in a pause. */
void call_enter(const struct call *call);
void call_leave(const struct call *call, bool has_succeeded);

/* The size of a name as the tail of a record. */
static inline size_t name_size(const char *name)
{
    return name ? strnlen(name, PATH_MAX) : 0;
}

#pragma GCC visibility pop

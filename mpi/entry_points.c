/* The symbols that stand in for MPI's, for every row of the table and every binding.
 *
 * A Fortran binding converts its arguments and calls the C function, as MPI_Send or as PMPI_Send.
 * Both are wrapped, so a Fortran entry point only has to remember where the program called it. */
#include "libruntime/sites.h"
#include "mpi/call.h"
#include "mpi/communicators.h"
#include "mpi/nesting.h"
#include "mpi/operation.h"
#include "mpi/skipped.h"
#include "mpi/untimed_poll.h"

struct entry {
    _Atomic(any_function *) real;
    const char *symbol;
    const struct row *row; /* nullptr for Fortran */
    bool is_large;
};

_Atomic bool mpi_is_traced;
static thread_local const void *fortran_caller;

static word missing_function(void)
{
    return MPI_ERR_OTHER;
}

static inline any_function *real_function(struct entry *entry)
{
    any_function *real = atomic_load_explicit(&entry->real, memory_order_acquire);
    if (LIKELY(real))
        return real;
    real = entry->real = (any_function *)next_definition(entry->symbol);
    return real ? real : (any_function *)(void (*)(void))missing_function;
}

static bool steers_recording(enum mpi_shape shape)
{
    return shape == SHAPE_INIT || shape == SHAPE_FINALIZE || shape == SHAPE_CONTROL;
}

/* False if the call is only to be passed on. */
ALWAYS_INLINE bool open_call(struct call *call, const struct row *row, struct entry *entry,
                             const void *return_address, word *words)
{
    *call = (struct call){.row = row,
                          .real = real_function(entry),
                          .words = words,
                          .return_address = fortran_caller ? fortran_caller : return_address,
                          .is_large = entry->is_large};
    fortran_caller = nullptr;
    uintptr_t frame = (uintptr_t)words;
    bool is_traced =
        atomic_load_explicit(&mpi_is_traced, memory_order_relaxed) && is_enabled(GROUP_MPI);
    if (UNLIKELY(!(is_traced || steers_recording(row->shape))) ||
        is_nested(frame, call->return_address)) {
        if (is_traced && row->shape == SHAPE_FREE_COMM)
            comm_forget((const MPI_Comm *)words[row->at.old_comm]);
        return false;
    }

    call->is_noted = is_traced && is_recording(GROUP_MPI);
    /* Programs call MPI_Pcontrol from any thread, whatever their level of threading. */
    if (LIKELY(call->is_noted && row->shape != SHAPE_CONTROL))
        skipped_note();
    call->site = site_of(call->return_address);
    this_thread.open_call_frame = frame;
    return true;
}

#define INTERCEPT(row, wrapper)                               \
    struct call call;                                         \
    if (!open_call(&call, row, entry, return_address, words)) \
        return call_with(call.real, words, (row)->arity);     \
    wrapper(&call);                                           \
    this_thread.open_call_frame = 0;                          \
    return call.result

#define AS_WRAPPER(SHAPE, shape) wrap_##shape,
static void (*const wrappers[])(struct call *) = {MPI_SHAPES(AS_WRAPPER)};

static __attribute__((noinline)) word intercept(struct entry *entry, const void *return_address,
                                                word *words)
{
    INTERCEPT(entry->row, wrappers[entry->row->shape]);
}

/* The calls that programs make most get a copy of their shape's code, in which the row is known. */
#define IS_FREQUENT(shape, mode)                                              \
    (MODE_##mode != MODE_PERSISTENT &&                                        \
     (SHAPE_##shape == SHAPE_SEND || SHAPE_##shape == SHAPE_RECEIVE ||        \
      SHAPE_##shape == SHAPE_COMPLETE ||                                      \
      (MODE_##mode == MODE_BLOCKING &&                                        \
       (SHAPE_##shape == SHAPE_COLLECTIVE || SHAPE_##shape == SHAPE_ACCESS || \
        SHAPE_##shape == SHAPE_EPOCH))))
#define AS_ALIAS(SHAPE, shape)                         \
    ALWAYS_INLINE void wrap_##SHAPE(struct call *call) \
    {                                                  \
        wrap_##shape(call);                            \
    }
MPI_SHAPES(AS_ALIAS)
#define OWN_INTERCEPT(name, shape)                                           \
    static __attribute__((noinline, flatten, unused)) word intercept_##name( \
        struct entry *entry, const void *return_address, word *words)        \
    {                                                                        \
        INTERCEPT(&row_##name, wrap_##shape);                                \
    }

RARE static word note_afterwards(struct entry *entry, const void *return_address, word *words,
                                 const struct outcome *outcome)
{
    polls_retract_untimed();
    struct call call;
    if (open_call(&call, entry->row, entry, return_address, words)) {
        call.outcome = outcome;
        wrappers[entry->row->shape](&call);
        this_thread.open_call_frame = 0;
    }
    return outcome->result;
}

typedef word interceptor(struct entry *entry, const void *return_address, word *words);

/* `before` and `spare` have room for the poll's `count` requests. */
ALWAYS_INLINE word intercept_poll(const struct row *row, interceptor *timed, struct entry *entry,
                                  const void *return_address, word *words, unsigned count,
                                  MPI_Request *before, MPI_Status *spare)
{
    struct call call = {.row = row,
                        .real = atomic_load_explicit(&entry->real, memory_order_relaxed),
                        .words = words};
    if (UNLIKELY(!call.real || count > UNTIMED_REQUEST_LIMIT) ||
        !poll_untimed(&call, count, before, spare))
        return timed(entry, return_address, words);
    if (LIKELY(poll_found_nothing(&call)))
        return call.result;
    call_keep_status(&call, spare); /* poll_untimed() did so in its own copy of the words. */
    return note_afterwards(entry, return_address, words, &(struct outcome){call.result, before});
}

/* A poll of one request or none gets a copy of its own, with no loop and a small frame. */
#define CHOOSE_INTERCEPT(name, shape, mode)                                                        \
    static interceptor *const timed_##name =                                                       \
        IS_FREQUENT(shape, mode) ? intercept_##name : intercept;                                   \
    static __attribute__((noinline, unused)) word poll_several_##name(                             \
        struct entry *entry, const void *return_address, word *words)                              \
    {                                                                                              \
        MPI_Request before[UNTIMED_REQUEST_LIMIT];                                                 \
        MPI_Status spare[UNTIMED_REQUEST_LIMIT];                                                   \
        return intercept_poll(&row_##name, timed_##name, entry, return_address, words,             \
                              requests_polled(&row_##name, words), before, spare);                 \
    }                                                                                              \
    ALWAYS_INLINE word choose_##name(struct entry *entry, const void *return_address, word *words) \
    {                                                                                              \
        if (MODE_##mode != MODE_POLLING)                                                           \
            return timed_##name(entry, return_address, words);                                     \
        unsigned usual = row_##name.at.request != 0;                                               \
        if (UNLIKELY(requests_polled(&row_##name, words) != usual))                                \
            return poll_several_##name(entry, return_address, words);                              \
        MPI_Request before;                                                                        \
        MPI_Status spare;                                                                          \
        return intercept_poll(&row_##name, timed_##name, entry, return_address, words, usual,      \
                              &before, &spare);                                                    \
    }

static __attribute__((noinline)) word forward_fortran(struct entry *entry,
                                                      const void *return_address, word *words)
{
    any_function *real = real_function(entry);
    /* One Fortran binding may be built on another. */
    if (!fortran_caller)
        fortran_caller = return_address;
    word result = call_with(real, words, WORD_LIMIT);
    fortran_caller = nullptr;
    return result;
}

/* clang-format off */
#define SPREAD(...) __VA_ARGS__
#define PICK(_1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, chosen, ...) chosen
#define ARITY(...) PICK(__VA_ARGS__, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
/* F(parameter, position) for each, parted by commas. */
#define EACH(F, ...) \
    PICK(__VA_ARGS__, EACH13, EACH12, EACH11, EACH10, EACH9, EACH8, EACH7, EACH6, EACH5, EACH4, \
         EACH3, EACH2, EACH1, 0)(F, 1, __VA_ARGS__)
#define EACH1(F, n, a) F(a, n)
#define EACH2(F, n, a, ...) F(a, n), EACH1(F, n + 1, __VA_ARGS__)
#define EACH3(F, n, a, ...) F(a, n), EACH2(F, n + 1, __VA_ARGS__)
#define EACH4(F, n, a, ...) F(a, n), EACH3(F, n + 1, __VA_ARGS__)
#define EACH5(F, n, a, ...) F(a, n), EACH4(F, n + 1, __VA_ARGS__)
#define EACH6(F, n, a, ...) F(a, n), EACH5(F, n + 1, __VA_ARGS__)
#define EACH7(F, n, a, ...) F(a, n), EACH6(F, n + 1, __VA_ARGS__)
#define EACH8(F, n, a, ...) F(a, n), EACH7(F, n + 1, __VA_ARGS__)
#define EACH9(F, n, a, ...) F(a, n), EACH8(F, n + 1, __VA_ARGS__)
#define EACH10(F, n, a, ...) F(a, n), EACH9(F, n + 1, __VA_ARGS__)
#define EACH11(F, n, a, ...) F(a, n), EACH10(F, n + 1, __VA_ARGS__)
#define EACH12(F, n, a, ...) F(a, n), EACH11(F, n + 1, __VA_ARGS__)
#define EACH13(F, n, a, ...) F(a, n), EACH12(F, n + 1, __VA_ARGS__)
#define AS_POSITION(name, position) .name = position
#define AS_WORD(name, position) word name
#define AS_STORE(name, position) words[position] = name

/* The label gives it a name that mpi.h has declared with other types. Nothing looks at the spare
 * words, and clearing them would take longer than the rest. */
#define ENTRY_POINT(name, handler, row, is_large, ...) \
    EXPORT word enter_##name(EACH(AS_WORD, __VA_ARGS__)) __asm__(#name); \
    OPENS_CALL word enter_##name(EACH(AS_WORD, __VA_ARGS__)) \
    { \
        static struct entry entry = {nullptr, #name, row, is_large}; \
        word words[1 + WORD_LIMIT]; \
        words[0] = 0, EACH(AS_STORE, __VA_ARGS__); \
        return handler(&entry, __builtin_return_address(0), words); \
    }
#define C_ENTRY_POINTS(name, handler, row, is_large, ...) \
    ENTRY_POINT(name, handler, &row, is_large, __VA_ARGS__) \
    ENTRY_POINT(P##name, handler, &row, is_large, __VA_ARGS__)

/* Fortran adds an error code and the lengths of strings. Passing on spare words does no harm. */
#define FORTRAN_ENTRY_POINT(name) \
    EXPORT any_function name; \
    word name(word a, word b, word c, word d, word e, word f, word g, word h, word i, word j, \
              word k, word l, word m, word n) \
    { \
        static struct entry entry = {.symbol = #name}; \
        word words[] = {0, a, b, c, d, e, f, g, h, i, j, k, l, m, n}; \
        return forward_fortran(&entry, __builtin_return_address(0), words); \
    }

#if defined(MPICH) && LIBRARY_HAS_MPI_4
#define MORE_ENTRY_POINTS(c, fortran, ...) \
    C_ENTRY_POINTS(c##_c, intercept, row_##c, true, __VA_ARGS__) \
    FORTRAN_ENTRY_POINT(fortran##_f08ts_) \
    FORTRAN_ENTRY_POINT(fortran##_f08_large_) \
    FORTRAN_ENTRY_POINT(fortran##_f08ts_large_)
#else
#define MORE_ENTRY_POINTS(c, fortran, ...) FORTRAN_ENTRY_POINT(fortran##_f08ts_)
#endif

#define ENTRY_POINTS(c, fortran, value, family, state, shape, mode, variant, parameters) \
    static const struct row row_##c = {value, SHAPE_##shape, MODE_##mode, variant, \
                                       ARITY parameters, {EACH(AS_POSITION, SPREAD parameters)}}; \
    OWN_INTERCEPT(c, shape) \
    CHOOSE_INTERCEPT(c, shape, mode) \
    C_ENTRY_POINTS(c, choose_##c, row_##c, false, SPREAD parameters) \
    FORTRAN_ENTRY_POINT(fortran##_) \
    FORTRAN_ENTRY_POINT(fortran##_f08_) \
    MORE_ENTRY_POINTS(c, fortran, SPREAD parameters)
#define AS_STANDARD(name, fortran, ...) ENTRY_POINTS(MPI_##name, mpi_##fortran, __VA_ARGS__)
#define AS_EXTENSION(name, fortran, ...) ENTRY_POINTS(MPIX_##name, mpix_##fortran, __VA_ARGS__)

MPI_3_CALLS(AS_STANDARD)
FORTRAN_ENTRY_POINT(mpi_win_allocate_cptr_)
FORTRAN_ENTRY_POINT(mpi_win_allocate_shared_cptr_)
#if LIBRARY_HAS_MPI_4
MPI_PERSISTENT_COLLECTIVES(AS_STANDARD)
MPI_4_CALLS(AS_STANDARD)
#else
MPI_PERSISTENT_COLLECTIVES(AS_EXTENSION)
#endif
/* clang-format on */

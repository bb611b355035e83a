/* The sealer replays one journal in time order and writes the rank's archive. This is what its
 * parts share. Each kind of record has a function seal_NAME(thread, record) in one of them. */
#pragma once

#include "libtrace/archive/event_file.h"
#include "libtrace/archive/writer.h"
#include "libtrace/format/constructs.h"
#include "libtrace/format/vocabulary.h"
#include "libtrace/journal/launch.h"
#include "libtrace/journal/reader.h"
#include "libtrace/seal/symbols.h"
#include "libtrace/seal/timebase.h"
#include "libtrace/support/hash_slot.h"

/* An open region. The tag is a construct, or one of these. */
enum {
    FRAME_USER = 256,
    FRAME_MPI,
    FRAME_DEVICE,
};

struct frame {
    uint32_t region;
    uint16_t tag;
    site_id site;
};

struct stack {
    struct frame *frames;
    uint32_t depth, capacity;
};

/* A location: a thread, or a device's stream or counter. */
struct seal_thread {
    struct sealer *sealer;
    /* Of its next event, in nanoseconds. Only ever raise it. */
    uint64_t time;
    struct stack *stack; /* of the task that it runs */
    uint32_t index;      /* in the process */
    uint32_t location;   /* in definitions->locations, and in the OpenMP COMM_LOCATIONS group */
    const char *kind;    /* for weft::kind */
    char *binding;
    /* What limits its running ahead: who forked its team unless it did so itself, and its locks. */
    const struct seal_thread *leader;
    uint32_t locks_held;
    struct seal_lane *lane;
    struct stack own_stack;
    struct openmp_seal_thread *openmp;
    struct mpi_seal_thread *mpi;
    struct device_seal_thread *device;
    struct event_file file;
};

#define RECENT_REGION_BITS 8

struct recent_region {
    uint64_t key;
    uint32_t region;
};

struct sealer {
    const struct journal *journal;
    struct archive_writer *archive;
    struct chunk_pool *chunks;
    struct definitions *definitions;
    uint32_t rank, ranks;
    uint32_t process, host; /* its location group and system tree node */
    struct timebase timebase;
    GPtrArray *threads; /* by `location`; the main thread is first */
    bool is_paused, has_gaps, has_exited;
    char *cut; /* why the trace is incomplete, or nullptr */
    GError *error;
    uint64_t records;
    GByteArray *arguments;
    uint32_t ticks_per_thousand_records;
    struct places *places;
    struct replay *replay;
    struct id_map names, metrics; /* name number to the string's or the metric's id + 1 */
    struct openmp_sealer *openmp;
    struct mpi_sealer *mpi;
    struct device_sealer *device;
    struct recent_region recent_regions[1 << RECENT_REGION_BITS];
};

/* A part of the sealer with state of its own. Each function may be nullptr. */
struct seal_part {
    void (*start)(struct sealer *sealer);
    /* After the last record: writes what is still owed. Open regions are closed afterwards. */
    void (*finish)(struct sealer *sealer);
    /* Also after a failure. */
    void (*release)(struct sealer *sealer);
};
extern const struct seal_part openmp_seal_part, mpi_seal_part, device_seal_part;

/* For a record of the definition lane, `thread` is the main thread, and no event may be written. */
#define AS_HANDLER(number, name, ...) \
    void seal_##name(struct seal_thread *thread, const struct record_##name *record);
RECORDS(AS_HANDLER)
#undef AS_HANDLER

/* sealer.c */

/* Gives up: the journal makes no sense. Every field of a record may be damaged. */
__attribute__((cold)) void seal_reject(struct sealer *sealer, const char *format, ...)
    G_GNUC_PRINTF(2, 3);
/* Marks the trace as incomplete. The first reason stands. */
void seal_mark_cut(struct sealer *sealer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void seal_number_property(struct sealer *sealer, const char *name, uint64_t value);
void seal_text_property(struct sealer *sealer, const char *name, const char *value);
/* The string that the recorder's name_of() gave this number. */
uint32_t seal_name_string(struct sealer *sealer, uint32_t name);

/* replay.c */

/* In nanoseconds. */
uint64_t seal_clock_to_time(struct sealer *sealer, uint64_t clock);
/* The record being sealed refers to something that another thread seems not to have done yet,
 * since clocks can be read a little early. If this returns true, the handler returns without any
 * effect and is called again later. If false, that thing is not coming. */
bool seal_postpone(struct seal_thread *thread);
/* For the thread being sealed, once it has begun or left a team, taken a lock or begun a pause. */
void seal_limit_turn(struct seal_thread *thread);
/* The current record is the last of its thread. */
void seal_end_turn(struct sealer *sealer);
/* From the current record on, any record may depend on what another thread has done before it. */
void seal_keep_in_step(struct sealer *sealer);
/* The thread's next record, or nullptr. Not for the thread being sealed. */
const struct record *seal_next_record(const struct seal_thread *thread);

/* threads.c */

/* The thread with that index. It is defined at first use. */
struct seal_thread *seal_thread_at(struct sealer *sealer, uint32_t index);
/* A location that is no thread, with an index above THREAD_LIMIT. */
struct seal_thread *seal_add_location(struct sealer *sealer, uint32_t index,
                                      struct def_location definition);
void seal_close_location(struct seal_thread *thread);
/* Closes a thread that has exited, unless a team still needs it, so that memory stays flat. */
void seal_retire_thread(struct seal_thread *thread);

/* WRITE(thread, MpiSend, peer, comm, tag, bytes) writes an event at the thread's time. */
#define WRITE(thread, event, ...)                                          \
    do {                                                                   \
        struct seal_thread *writing = (thread);                            \
        EVENT_FILE_PUT(&writing->file, event, writing->time, __VA_ARGS__); \
    } while (0)

/* ATTACH(thread, TASK, id) gives the thread's next event an attribute. */
#define ATTACH(thread, id, value) event_file_attach(&(thread)->file, ATTRIBUTE_##id, value)

static inline bool seal_is_open(const struct seal_thread *thread)
{
    return thread->file.queue;
}

static inline void seal_parameter(struct seal_thread *thread, enum parameter parameter,
                                  uint64_t value)
{
    WRITE(thread, ParameterUnsignedInt, parameter, value);
}

/* Keeps an effect later than its cause on another thread. */
static inline void seal_after(struct seal_thread *thread, uint64_t cause_time)
{
    thread->time = MAX(thread->time, cause_time + 1);
}

/* stack.c */

void seal_grow_stack(struct seal_thread *thread);
void seal_leave_buried_tag(struct seal_thread *thread, unsigned tag);

ALWAYS_INLINE void seal_enter(struct seal_thread *thread, struct frame frame)
{
    struct stack *stack = thread->stack;
    if (UNLIKELY(stack->depth == stack->capacity))
        seal_grow_stack(thread);
    stack->frames[stack->depth++] = frame;
    WRITE(thread, Enter, frame.region);
}

/* The innermost open region of the running task, or nullptr. */
static inline const struct frame *seal_top(const struct seal_thread *thread)
{
    return thread->stack->depth ? &thread->stack->frames[thread->stack->depth - 1] : nullptr;
}

ALWAYS_INLINE void seal_leave_innermost(struct seal_thread *thread)
{
    uint32_t region = thread->stack->frames[--thread->stack->depth].region;
    WRITE(thread, Leave, region);
}

/* Leaves regions until `depth` remain. */
static inline void seal_leave_to(struct seal_thread *thread, uint32_t depth)
{
    while (thread->stack->depth > depth)
        seal_leave_innermost(thread);
}

/* The innermost frame with that tag, or nullptr. */
static inline const struct frame *seal_find_frame(const struct seal_thread *thread, unsigned tag)
{
    for (uint32_t depth = thread->stack->depth; depth--;)
        if (thread->stack->frames[depth].tag == tag)
            return &thread->stack->frames[depth];
    return nullptr;
}

/* Leaves the frame and those above it. nullptr, an end whose begin went unrecorded, does nothing.
 */
static inline void seal_leave(struct seal_thread *thread, const struct frame *frame)
{
    if (frame)
        seal_leave_to(thread, (uint32_t)(frame - thread->stack->frames));
}

/* Leaves the innermost region if it has that tag, as it nearly always has when its end comes. */
ALWAYS_INLINE bool seal_leave_top(struct seal_thread *thread, unsigned tag)
{
    const struct stack *stack = thread->stack;
    if (UNLIKELY(!stack->depth || stack->frames[stack->depth - 1].tag != tag))
        return false;
    seal_leave_innermost(thread);
    return true;
}

/* Leaves the innermost frame with that tag, if there is one, and those above it. */
ALWAYS_INLINE void seal_leave_tag(struct seal_thread *thread, unsigned tag)
{
    if (!seal_leave_top(thread, tag))
        seal_leave_buried_tag(thread, tag);
}

/* Leaves all regions of the running task, as unfinished. */
void seal_cut_regions(struct seal_thread *thread);

/* places.c */

struct places *places_new(void);
void places_free(struct places *places);
const struct place *seal_place(struct sealer *sealer, site_id id);
/* For a site whose place the program itself has named. Takes the place. */
void seal_set_place(struct sealer *sealer, site_id id, struct place place);
/* The object file and offset of a site. nullptr for an unknown place. */
struct object_file *seal_site_object(struct sealer *sealer, site_id id, uint64_t *offset);
/* Defines a region at a place. Equal regions get one id. */
uint32_t seal_define_region(struct sealer *sealer, const char *name, const char *canonical_name,
                            OTF2_RegionRole role, OTF2_Paradigm paradigm,
                            const struct place *place);

/* A cache of regions for the hot path; `key` tells apart those of one tag and site. */
void seal_cache_region(struct sealer *sealer, unsigned tag, uint32_t key, site_id site,
                       uint32_t region);
uint32_t seal_recall_region(struct sealer *sealer, uint64_t key);
uint32_t seal_define_construct(struct sealer *sealer, enum construct id, site_id site);

static inline uint64_t region_key(unsigned tag, uint32_t key, site_id site)
{
    return (uint64_t)key << 32 | (tag + 1) << 16 | site;
}

static inline struct recent_region *seal_recent_region(struct sealer *sealer, uint64_t key)
{
    return &sealer->recent_regions[hash_slot(key, RECENT_REGION_BITS)];
}

/* DEF_NONE if there is none. */
static inline uint32_t seal_cached_region(struct sealer *sealer, unsigned tag, uint32_t key,
                                          site_id site)
{
    uint64_t whole = region_key(tag, key, site);
    const struct recent_region *recent = seal_recent_region(sealer, whole);
    if (UNLIKELY(recent->key != whole))
        return seal_recall_region(sealer, whole);
    ASSUME(recent->region != DEF_NONE);
    return recent->region;
}

static inline uint32_t seal_construct_region(struct sealer *sealer, enum construct construct,
                                             site_id site)
{
    uint32_t region = seal_cached_region(sealer, construct, 0, site);
    return LIKELY(region != DEF_NONE) ? region : seal_define_construct(sealer, construct, site);
}

ALWAYS_INLINE void seal_enter_construct(struct seal_thread *thread, enum construct construct,
                                        site_id site)
{
    seal_enter(thread, (struct frame){seal_construct_region(thread->sealer, construct, site),
                                      construct, site});
}

/* system_tree.c */

/* Returns the host's node. */
uint32_t seal_system_tree(struct definitions *definitions, const char *host,
                          const struct launch_cpu *cpus, unsigned count);

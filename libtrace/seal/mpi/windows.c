/* One-sided communication, as OTF2's RMA records. */
#include "libtrace/seal/mpi/state.h"
#include "libtrace/support/id_list.h"

#define ALL_TARGETS DEF_NONE
#define FULL_SYNC (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

struct window {
    uint32_t id;
    const struct communicator *comm;
    bool is_allocated;
    uint32_t access_group, exposure_group; /* of the open epochs, or DEF_NONE */
    struct id_map pending;                 /* by target, an id_list of accesses */
    struct id_list *last_pending;          /* that of `last_target`, unless that is ALL_TARGETS */
    uint32_t last_target;
    struct id_map locks; /* the targets that it has locked */
};

void mpi_free_window(void *data)
{
    struct window *window = data;
    id_map_clear(&window->pending, id_list_free);
    id_map_clear(&window->locks, nullptr);
    g_free(window);
}

/* The sealer has its MPI state. */
static inline struct window *window_of(struct sealer *sealer, uint64_t handle)
{
    struct id_map_slot *last = &sealer->mpi->last_window;
    if (UNLIKELY(last->id != handle))
        *last = (struct id_map_slot){handle, id_map_get(&sealer->mpi->windows, handle)};
    return last->value;
}

RARE static void turn_to_target(struct window *window, uint32_t target)
{
    window->last_target = target;
    window->last_pending = id_map_get(&window->pending, target);
    if (!window->last_pending)
        id_map_put(&window->pending, target, window->last_pending = g_new0(struct id_list, 1));
}

static inline struct id_list *pending_at(struct window *window, uint32_t target)
{
    if (UNLIKELY(window->last_target != target))
        turn_to_target(window, target);
    return window->last_pending;
}

void mpi_name_window(struct sealer *sealer, uint64_t handle, uint32_t name)
{
    const struct window *window = id_map_get(&mpi_of(sealer)->windows, handle);
    if (window)
        sealer->definitions->windows.at[window->id].name = name;
}

void seal_mpi_window(struct seal_thread *thread, const struct record_mpi_window *record)
{
    struct sealer *sealer = thread->sealer;
    struct communicator *comm = mpi_comm(sealer, record->comm);
    if (!comm)
        return;
    struct window *window = g_new(struct window, 1);
    *window = (struct window){.comm = comm,
                              .is_allocated = record->is_allocated,
                              .access_group = DEF_NONE,
                              .exposure_group = DEF_NONE,
                              .last_target = ALL_TARGETS};
    window->id = definitions_add_window(
        sealer->definitions,
        (struct def_window){definitions_intern(sealer->definitions, "MPI Window"), comm->id,
                            OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS});
    mpi_key_property(sealer, PROPERTY_WINDOW_KEY, window->id, mpi_mix(comm->key, comm->windows++));
    g_ptr_array_add(sealer->mpi->all_windows, window);
    id_map_put(&sealer->mpi->windows, record->window, window);
    sealer->mpi->last_window = (struct id_map_slot){record->window, window};
    if (mpi_thread(thread)->function)
        thread->mpi->window = window;
}

static void write_access(struct seal_thread *thread, enum mpi_access access, uint32_t window,
                         uint32_t target, const struct record_mpi_access *record, uint64_t id)
{
    if (access == RMA_PUT)
        WRITE(thread, RmaPut, window, target, record->sent, id);
    else if (access == RMA_GET)
        WRITE(thread, RmaGet, window, target, record->received, id);
    else
        WRITE(thread, RmaAtomic, window, target,
              access == RMA_ACCUMULATE ? OTF2_RMA_ATOMIC_TYPE_ACCUMULATE
              : access == RMA_FETCH    ? OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE
                                       : OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
              record->sent, record->received, id);
}

void seal_mpi_access(struct seal_thread *thread, const struct record_mpi_access *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    struct window *window = window_of(thread->sealer, record->window);
    uint32_t target = window ? comm_peer(window->comm, record->peer) : DEF_NONE;
    if (!function || target == DEF_NONE)
        return;
    uint64_t id = ++thread->sealer->mpi->last_id;
    write_access(thread, function->variant, window->id, target, record, id);
    if (function->mode == MODE_IMMEDIATE) {
        thread->mpi->operation =
            (struct operation){.kind = OPERATION_ACCESS, .object = window->id, .id = id};
        return;
    }
    id_list_append(pending_at(window, target), id);
}

void seal_mpi_epoch(struct seal_thread *thread, const struct record_mpi_epoch *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    struct window *window = window_of(thread->sealer, record->window);
    uint32_t target = window ? comm_peer(window->comm, record->peer) : DEF_NONE;
    if (!function || !window || (target == DEF_NONE && record->peer != NOTED_ANY))
        return;
    thread->mpi->window = window;
    thread->mpi->target = target;
    if (function->shape == SHAPE_FREE_WINDOW || function->variant == SYNC_FENCE) {
        WRITE(thread, RmaCollectiveBegin);
    } else if (function->variant == SYNC_LOCK) {
        id_map_put(&window->locks, target, window);
        WRITE(thread, RmaRequestLock, window->id, target, 0,
              record->is_exclusive ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
    }
}

static void complete_ids(struct seal_thread *thread, const struct window *window,
                         struct id_list *ids)
{
    for (unsigned i = 0; i < ids->count; i++)
        WRITE(thread, RmaOpCompleteNonBlocking, window->id, ids->at[i]);
    ids->count = 0;
}

RARE static void complete_all_accesses(struct seal_thread *thread, struct window *window)
{
    size_t cursor = 0;
    for (struct id_list *ids; (ids = id_map_next(&window->pending, &cursor));)
        complete_ids(thread, window, ids);
    id_map_clear(&window->pending, id_list_free);
    window->last_target = ALL_TARGETS;
}

static void complete_accesses(struct seal_thread *thread, struct window *window, uint32_t target)
{
    if (target == ALL_TARGETS)
        complete_all_accesses(thread, window);
    else
        complete_ids(thread, window, pending_at(window, target));
}

RARE static void end_collective(struct seal_thread *thread, const struct window *window,
                                OTF2_CollectiveOp operation, OTF2_RmaSyncLevel level)
{
    WRITE(thread, RmaCollectiveEnd, operation, level, window->id, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

RARE static void open_group(struct seal_thread *thread, const struct window *window,
                            uint32_t *group)
{
    *group = mpi_take_group(thread);
    WRITE(thread, RmaGroupSync, OTF2_RMA_SYNC_LEVEL_PROCESS, window->id, *group);
}

/* The epoch may have been opened in a pause. */
static void close_group(struct seal_thread *thread, const struct window *window, uint32_t *group)
{
    if (*group != DEF_NONE)
        WRITE(thread, RmaGroupSync, FULL_SYNC, window->id, *group);
    *group = DEF_NONE;
}

static void end_synchronization(struct seal_thread *thread, struct window *window,
                                enum mpi_sync sync, uint32_t target)
{
    if (sync == SYNC_FENCE || sync == SYNC_UNLOCK || sync == SYNC_FLUSH || sync == SYNC_COMPLETE)
        complete_accesses(thread, window, target);
    if (sync == SYNC_FENCE)
        end_collective(thread, window, OTF2_COLLECTIVE_OP_BARRIER, FULL_SYNC);
    else if (sync == SYNC_UNLOCK && id_map_take(&window->locks, target))
        WRITE(thread, RmaReleaseLock, window->id, target, 0);
    else if (sync == SYNC_MEMORY)
        WRITE(thread, RmaSync, window->id, window->comm->members.own_index,
              OTF2_RMA_SYNC_TYPE_MEMORY);
    else if (sync == SYNC_POST)
        open_group(thread, window, &window->exposure_group);
    else if (sync == SYNC_START)
        open_group(thread, window, &window->access_group);
    else if (sync == SYNC_WAIT)
        close_group(thread, window, &window->exposure_group);
    else if (sync == SYNC_COMPLETE)
        close_group(thread, window, &window->access_group);
}

void mpi_end_epoch(struct seal_thread *thread)
{
    const struct mpi_seal_thread *state = thread->mpi;
    struct window *window = state->window;
    if (state->function->shape == SHAPE_NEW_WINDOW) {
        WRITE(thread, RmaWinCreate, window->id);
        end_collective(thread, window, state->function->variant, OTF2_RMA_SYNC_LEVEL_PROCESS);
    } else if (state->function->shape == SHAPE_FREE_WINDOW) {
        complete_all_accesses(thread, window);
        WRITE(thread, RmaWinDestroy, window->id);
        end_collective(thread, window,
                       window->is_allocated ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE
                                            : OTF2_COLLECTIVE_OP_DESTROY_HANDLE,
                       OTF2_RMA_SYNC_LEVEL_PROCESS);
    } else {
        end_synchronization(thread, window, state->function->variant, state->target);
    }
}

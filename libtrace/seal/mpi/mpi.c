/* The MPI part of the sealer: its state, and the start and end of MPI in a process. */
#include "libtrace/seal/mpi/state.h"

static void define_template(struct definitions *definitions, OTF2_ParadigmProperty property,
                            const char *text)
{
    definitions_add_paradigm_property(
        definitions,
        (struct def_paradigm_property){OTF2_PARADIGM_MPI,
                                       property,
                                       OTF2_TYPE_STRING,
                                       {.stringRef = definitions_intern(definitions, text)}});
}

static void define_paradigm(struct sealer *sealer)
{
    struct definitions *definitions = sealer->definitions;
    uint32_t name = definitions_intern(definitions, "MPI");
    definitions_add_paradigm(
        definitions, (struct def_paradigm){OTF2_PARADIGM_MPI, name, OTF2_PARADIGM_CLASS_PROCESS});
    define_template(definitions, OTF2_PARADIGM_PROPERTY_COMM_NAME_TEMPLATE, "Comm ${id}");
    define_template(definitions, OTF2_PARADIGM_PROPERTY_RMA_WIN_NAME_TEMPLATE, "Win ${id}");

    g_autofree uint64_t *locations = g_new(uint64_t, sealer->ranks);
    for (uint32_t rank = 0; rank < sealer->ranks; rank++)
        locations[rank] = rank == sealer->rank ? rank : OTF2_UNDEFINED_LOCATION;
    definitions_add_group(definitions, (struct def_group){.name = name,
                                                          .type = OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                                          .paradigm = OTF2_PARADIGM_MPI,
                                                          .count = sealer->ranks,
                                                          .members = locations});
}

RARE struct mpi_sealer *mpi_of(struct sealer *sealer)
{
    if (sealer->mpi)
        return sealer->mpi;
    struct mpi_sealer *mpi = sealer->mpi = g_new0(struct mpi_sealer, 1);
    mpi->comms = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(mpi->comms, nullptr);
    mpi->owned = g_ptr_array_new_with_free_func(g_free);
    mpi->all_windows = g_ptr_array_new_with_free_func(mpi_free_window);
    mpi->clock_readings = g_array_new(false, false, sizeof(struct record_mpi_clock));
    define_paradigm(sealer);
    return mpi;
}

RARE struct mpi_seal_thread *mpi_thread_new(struct seal_thread *thread)
{
    mpi_of(thread->sealer);
    thread->mpi = g_new0(struct mpi_seal_thread, 1);
    thread->mpi->callers = DEF_NONE;
    thread->mpi->members = g_array_new(false, false, sizeof(uint32_t));
    return thread->mpi;
}

void seal_mpi_world(struct seal_thread *thread, const struct record_mpi_world *record)
{
    mpi_of(thread->sealer)->is_initialized = true;
    thread->sealer->mpi->has_exchange_status = record->has_exchange_status;
    thread->sealer->has_gaps |= !record->is_recorded;
}

/* MPI_Finalize is no open call, since other calls can lie inside it. */
void seal_mpi_closing(struct seal_thread *thread, const struct record_mpi_closing *record)
{
    mpi_leave(thread);
    if (mpi_comm(thread->sealer, COMM_SELF_ID) && seal_find_frame(thread, FRAME_MPI))
        mpi_begin_collective(thread, mpi_comm(thread->sealer, COMM_WORLD_ID), OP(DESTROY_HANDLE));
}

void seal_mpi_finalized(struct seal_thread *thread, const struct record_mpi_finalized *record)
{
    struct sealer *sealer = thread->sealer;
    mpi_leave(thread);
    if (thread->mpi->operation.kind == OPERATION_COLLECTIVE && mpi_comm(sealer, COMM_SELF_ID)) {
        WRITE(thread, CommDestroy, mpi_comm(sealer, COMM_SELF_ID)->id);
        mpi_end_blocking(thread);
    }
    seal_leave_tag(thread, FRAME_MPI);
    sealer->mpi->is_finalized = true;
}

static void finish(struct sealer *sealer)
{
    if (!sealer->mpi)
        return;
    if (sealer->mpi->is_initialized && !sealer->mpi->is_finalized)
        seal_mark_cut(sealer, "it ended without completing MPI_Finalize");
    if (sealer->cut)
        mpi_finish_requests(sealer);
    mpi_finish_clocks(sealer);
}

static void release(struct sealer *sealer)
{
    struct mpi_sealer *mpi = sealer->mpi;
    if (!mpi)
        return;
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct seal_thread *thread = sealer->threads->pdata[i];
        if (thread->mpi)
            g_array_unref(thread->mpi->members);
        g_free(thread->mpi);
    }
    id_map_clear(&mpi->requests, nullptr);
    id_map_clear(&mpi->births, nullptr);
    id_map_clear(&mpi->windows, nullptr);
    id_map_clear(&mpi->files, nullptr);
    id_map_clear(&mpi->contexts, nullptr);
    g_ptr_array_unref(mpi->comms);
    g_ptr_array_unref(mpi->owned);
    g_ptr_array_unref(mpi->all_windows);
    g_array_unref(mpi->clock_readings);
    g_free(mpi);
}

const struct seal_part mpi_seal_part = {.finish = finish, .release = release};

/* MPI-IO, as OTF2's I/O records. */
#include "libtrace/seal/mpi/state.h"

static uint32_t define_paradigm(struct definitions *definitions)
{
    uint32_t name = definitions_intern(definitions, "MPI-IO");
    return definitions_unify_io_paradigm(
        definitions, (struct def_io_paradigm){name, name, OTF2_IO_PARADIGM_CLASS_PARALLEL,
                                              OTF2_IO_PARADIGM_FLAG_NONE});
}

/* Its scope is the root of the system tree. */
static uint32_t define_file(struct definitions *definitions, uint32_t name)
{
    return definitions_unify_io_file(definitions, (struct def_io_file){name, 0});
}

/* DEF_NONE if it is not known. */
static uint32_t handle_of(struct sealer *sealer, uint64_t file)
{
    return GPOINTER_TO_UINT(id_map_get(&mpi_of(sealer)->files, file)) - 1;
}

void seal_mpi_file(struct seal_thread *thread, const struct record_mpi_file *record)
{
    struct sealer *sealer = thread->sealer;
    struct definitions *definitions = sealer->definitions;
    const struct communicator *comm = mpi_comm(sealer, record->comm);
    if (!comm)
        return;
    struct def_io_handle row = {.name =
                                    mpi_tail_string(sealer, RECORD_TAIL(record), record->tail_size),
                                .comm = comm->id,
                                .parent = DEF_NONE};
    row.file = define_file(definitions, row.name);
    row.io_paradigm = define_paradigm(definitions);
    uint32_t handle = definitions_add_io_handle(definitions, row);
    id_map_put(&sealer->mpi->files, record->file, GUINT_TO_POINTER(handle + 1));
    if (mpi_thread(thread)->function)
        WRITE(thread, IoCreateHandle, handle,
              !record->writes  ? OTF2_IO_ACCESS_MODE_READ_ONLY
              : !record->reads ? OTF2_IO_ACCESS_MODE_WRITE_ONLY
                               : OTF2_IO_ACCESS_MODE_READ_WRITE,
              (record->creates ? OTF2_IO_CREATION_FLAG_CREATE : 0) |
                  (record->is_exclusive ? OTF2_IO_CREATION_FLAG_EXCLUSIVE : 0),
              (record->appends ? OTF2_IO_STATUS_FLAG_APPEND : 0) |
                  (record->is_temporary ? OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE : 0));
}

/* Looked up as the call begins: before it ends, another thread can have got the same handle. */
void seal_mpi_close(struct seal_thread *thread, const struct record_mpi_close *record)
{
    uint32_t handle = handle_of(thread->sealer, record->file);
    if (mpi_begin(thread, record->call, record->site) && handle != DEF_NONE)
        thread->mpi->operation = (struct operation){.kind = OPERATION_CLOSE, .object = handle};
}

void seal_mpi_file_gone(struct seal_thread *thread, const struct record_mpi_file_gone *record)
{
    struct definitions *definitions = thread->sealer->definitions;
    uint32_t name = mpi_tail_string(thread->sealer, RECORD_TAIL(record), record->tail_size);
    WRITE(thread, IoDeleteFile, define_paradigm(definitions), define_file(definitions, name));
}

void seal_mpi_file_seek(struct seal_thread *thread, const struct record_mpi_file_seek *record)
{
    uint32_t handle = handle_of(thread->sealer, record->file);
    if (handle != DEF_NONE)
        WRITE(thread, IoSeek, handle, record->offset,
              record->is_relative   ? OTF2_IO_SEEK_FROM_CURRENT
              : record->is_from_end ? OTF2_IO_SEEK_FROM_END
                                    : OTF2_IO_SEEK_FROM_START,
              record->position);
}

void seal_mpi_transfer(struct seal_thread *thread, const struct record_mpi_transfer *record)
{
    const struct mpi_function *function = mpi_begin(thread, record->call, record->site);
    uint32_t handle = handle_of(thread->sealer, record->file);
    if (!function || handle == DEF_NONE)
        return;
    uint64_t id = ++thread->sealer->mpi->last_id;
    thread->mpi->operation = (struct operation){
        .kind = OPERATION_TRANSFER, .object = handle, .id = id, .sent = record->bytes};
    if (record->offset != NO_OFFSET)
        ATTACH(thread, OFFSET, record->offset);
    WRITE(thread, IoOperationBegin, handle,
          function->variant & IO_FLUSH   ? OTF2_IO_OPERATION_MODE_FLUSH
          : function->variant & IO_WRITE ? OTF2_IO_OPERATION_MODE_WRITE
                                         : OTF2_IO_OPERATION_MODE_READ,
          (function->variant & IO_ALL ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0) |
              (function->mode == MODE_IMMEDIATE ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0),
          record->bytes, id);
}

/* MPI-IO. */
#include "mpi/communicators.h"
#include "mpi/operation.h"

void wrap_open(struct call *call)
{
    const char *name = ARG(const char *, name);
    int access = ARG(int, access);
    call_enter(call);
    bool has_succeeded = call_real(call);
    if (has_succeeded)
        NOTE_TAILED(mpi_file, clock_now(), name, name_size(name),
                    .file = HANDLE_NUMBER(*ARG(MPI_File *, new_file)),
                    .comm = comm_of(ARG(MPI_Comm, comm))->id, .reads = !(access & MPI_MODE_WRONLY),
                    .writes = !(access & MPI_MODE_RDONLY), .creates = !!(access & MPI_MODE_CREATE),
                    .is_exclusive = !!(access & MPI_MODE_EXCL),
                    .appends = !!(access & MPI_MODE_APPEND),
                    .is_temporary = !!(access & MPI_MODE_DELETE_ON_CLOSE));
    call_leave(call, has_succeeded);
}

void wrap_close(struct call *call)
{
    if (call->is_noted)
        BEGIN(mpi_close, clock_now(),
              WORD(old_file) ? HANDLE_NUMBER(*ARG(MPI_File *, old_file)) : 0);
    call_leave(call, call_real(call));
}

void wrap_delete(struct call *call)
{
    const char *name = ARG(const char *, name);
    call_enter(call);
    bool has_succeeded = call_real(call);
    if (call->is_noted && has_succeeded)
        NOTE_TAILED(mpi_file_gone, clock_now(), name, name_size(name), .unused = 0);
    call_leave(call, has_succeeded);
}

/* MPI counts offsets in elements of the file's view. */
static uint64_t byte_offset(MPI_File file, MPI_Offset offset)
{
    MPI_Offset bytes;
    bool is_valid = file && file != library.no_file && offset >= 0 &&
                    PMPI(File_get_byte_offset)(file, offset, &bytes) == MPI_SUCCESS;
    return is_valid ? (uint64_t)bytes : NO_OFFSET;
}

void wrap_seek(struct call *call)
{
    MPI_File file = ARG(MPI_File, file);
    int whence = ARG(int, whence);
    call_enter(call);
    bool has_succeeded = call_real(call);
    if (call->is_noted && has_succeeded) {
        /* Asking for the shared position would take a lock on a file. */
        MPI_Offset position = whence == MPI_SEEK_SET ? ARG(MPI_Offset, offset) : -1;
        if (!(call->row->variant & IO_SHARED))
            PMPI(File_get_position)(file, &position);
        NOTE(mpi_file_seek, clock_now(), WORD(file), ARG(MPI_Offset, offset),
             byte_offset(file, position), whence == MPI_SEEK_CUR, whence == MPI_SEEK_END);
    }
    call_leave(call, has_succeeded);
}

void wrap_transfer(struct call *call)
{
    struct record_mpi_transfer transfer = {.file = WORD(file),
                                           .bytes = bytes_of(COUNT(count), ARG(MPI_Datatype, type)),
                                           .offset = NO_OFFSET};
    if (HAS(offset) && transfer.bytes)
        transfer.offset = byte_offset(ARG(MPI_File, file), ARG(MPI_Offset, offset));
    perform(call, &(struct operation){RECORD_mpi_transfer, .transfer = transfer});
}

#include "mpi/library.h"

#include <dlfcn.h>

struct library library;

/* The executable may hold a copy of a library's variable, and then that is the one in use. */
static void *find_variable(const char *name)
{
    void *found = dlsym(RTLD_DEFAULT, name);
    return found ? found : next_definition(name);
}

#ifdef OPEN_MPI
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)find_variable(#global))
#define EMPTY_REQUEST OMPI_PREDEFINED_GLOBAL(MPI_Request, ompi_request_empty)
#define TELLTALE_SYMBOL "ompi_mpi_comm_world"
#else
#define EMPTY_REQUEST MPI_REQUEST_NULL
#define TELLTALE_SYMBOL "MPIR_Dup_fn"
#endif

bool library_find(void)
{
    if (!find_variable(TELLTALE_SYMBOL))
        return false;
    library = (struct library){.world = MPI_COMM_WORLD,
                               .self = MPI_COMM_SELF,
                               .no_comm = MPI_COMM_NULL,
                               .no_request = MPI_REQUEST_NULL,
                               .empty_request = EMPTY_REQUEST,
                               .no_type = MPI_DATATYPE_NULL,
                               .byte = MPI_BYTE,
                               .no_file = MPI_FILE_NULL,
                               .no_op = MPI_NO_OP};
    return true;
}

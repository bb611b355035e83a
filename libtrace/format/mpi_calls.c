#include "libtrace/format/mpi_calls.h"

#include <otf2/OTF2_Definitions.h>
#include <otf2/OTF2_Events.h>
#include <string.h>

#define STATE_OTHERS 15

#define AS_ASSERTION(name) static_assert((int)OP(name) == (int)OTF2_COLLECTIVE_OP_##name, #name);
MPI_OPERATIONS(AS_ASSERTION)

#define AS_FUNCTION(name, fortran, value, family, state, shape, mode, variant, parameters) \
    [value] = {"MPI_" #name, FAMILY_##family, value, state, SHAPE_##shape, MODE_##mode, variant},
#define AS_LOCAL_FUNCTION(name, value) \
    [value] = {"MPI_" #name, FAMILY_OTHER, value, STATE_OTHERS, SHAPE_PLAIN, MODE_BLOCKING, 0},
const struct mpi_function mpi_functions[MPI_VALUE_LIMIT] = {MPI_CALLS(AS_FUNCTION)
                                                                MPI_LOCAL_CALLS(AS_LOCAL_FUNCTION)};

const struct mpi_function *mpi_function_named(const char *name)
{
    for (unsigned value = 0; value < MPI_VALUE_LIMIT; value++)
        if (mpi_functions[value].name && strcmp(mpi_functions[value].name, name) == 0)
            return &mpi_functions[value];
    return nullptr;
}

static OTF2_RegionRole collective_role(OTF2_CollectiveOp operation)
{
    switch (operation) {
    case OP(BARRIER):
        return OTF2_REGION_ROLE_BARRIER;
    case OP(BCAST):
    case OP(SCATTER):
    case OP(SCATTERV):
        return OTF2_REGION_ROLE_COLL_ONE2ALL;
    case OP(GATHER):
    case OP(GATHERV):
    case OP(REDUCE):
        return OTF2_REGION_ROLE_COLL_ALL2ONE;
    case OP(SCAN):
    case OP(EXSCAN):
        return OTF2_REGION_ROLE_COLL_OTHER;
    default:
        return OTF2_REGION_ROLE_COLL_ALL2ALL;
    }
}

uint8_t mpi_function_role(const struct mpi_function *function)
{
    switch (function->shape) {
    case SHAPE_SEND:
    case SHAPE_RECEIVE:
    case SHAPE_EXCHANGE:
    case SHAPE_PROBE:
    case SHAPE_MATCHED:
        return OTF2_REGION_ROLE_POINT2POINT;
    case SHAPE_COLLECTIVE:
        return collective_role(function->variant);
    case SHAPE_NEIGHBORS:
        return OTF2_REGION_ROLE_COLL_OTHER;
    case SHAPE_ACCESS:
        return OTF2_REGION_ROLE_RMA;
    case SHAPE_TRANSFER:
    case SHAPE_SPLIT_END:
        return OTF2_REGION_ROLE_FILE_IO;
    default:
        return function->event_type == FAMILY_IO ? OTF2_REGION_ROLE_FILE_IO_METADATA
                                                 : OTF2_REGION_ROLE_FUNCTION;
    }
}

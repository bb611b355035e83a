/* The journal's MPI records, numbers 96 to 191. records.h explains the columns. */
#pragma once

#define MPI_RECORDS(X)

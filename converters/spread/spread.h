#pragma once

/* Call first in a converter. Under mpirun it returns in rank 0 only: the other ranks take pieces of
 * its work until it exits. */
void spread_over_mpi(void);

/* When a function ends in a call to MPI or the OpenMP runtime, an optimising compiler jumps
 * there. The return address then lies in the function's caller, on a line that made no such call.
 */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdint.h>

bool starts_function(Dwfl_Module *module, uint64_t address);

/* Sets *call to an address inside the instruction that really left the object. If that is
 * ambiguous, returns false and sets it to the start of the function that holds the instruction.
 * The start of a function in place of `return_address` asks for that function's tail call. */
bool follow_tail_calls(Dwfl_Module *module, uint64_t return_address, uint64_t *call);

/* A library with kernels in a template, for a program that knows nothing of OpenMP. */
#include "facts.h"

namespace solver
{
template <typename Number> Number twice(Number value)
{
    NEXT_LINE("kernel");
#pragma omp target map(value)
    value *= 2;
    return value;
}
} // namespace solver

extern "C" int compute(int value)
{
    return solver::twice(value) + static_cast<int>(solver::twice(0.5));
}

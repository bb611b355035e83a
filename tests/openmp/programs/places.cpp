#include "facts.h"

#include <dlfcn.h>

namespace physics
{
template <typename Real> struct Solver {
    __attribute__((noinline)) void advance(Real step)
    {
        NEXT_LINE("region");
#pragma omp parallel num_threads(2)
        {
            NEXT_LINE("task");
#pragma omp task
            {
                NEXT_LINE("critical");
#pragma omp critical
                fact("step", static_cast<long long>(step));
                fact("done", 1);
            }
            fact("done", 1);
        }
    }
};
} // namespace physics

/* An optimiser turns the call of the runtime into a jump. */
extern "C" __attribute__((noinline)) void ends_in_a_region()
{
    NEXT_LINE("last statement");
#pragma omp parallel
    fact("done", 1);
}

int main(int argc, char **argv)
{
    physics::Solver<double>().advance(argc);
    ends_in_a_region();
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW);
        reinterpret_cast<void (*)()>(dlsym(plugin, "run"))();
        dlclose(plugin);
    }
    return 0;
}

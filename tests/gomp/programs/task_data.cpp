/* Tasks whose data the runtime copies, aligns, reads or writes. */
#include "facts.h"

#include <atomic>
#include <climits>
#include <cstdint>
#include <omp.h>
#include <string>

static std::atomic<long> copies, destructions, ran, sum;

struct alignas(256) Counted {
    long value = 7;
    Counted() = default;
    Counted(const Counted &other) : value(other.value)
    {
        copies++;
    }
    ~Counted()
    {
        destructions++;
    }
    long use() const
    {
        const volatile uintptr_t address = reinterpret_cast<uintptr_t>(this);
        ran++;
        return address % alignof(Counted) ? -1000 : value;
    }
};

static void constructors()
{
    Counted counted;
    for (int i = 0; i < 6; i++) {
#pragma omp task firstprivate(counted) if (i % 2)
        sum += counted.use() + i;
    }
#pragma omp taskloop firstprivate(counted) num_tasks(5)
    for (int i = 0; i < 5; i++)
        sum += counted.use() * i;
#pragma omp taskloop firstprivate(counted) num_tasks(3) if (0)
    for (int i = 0; i < 3; i++)
        sum += counted.use() * i;
#pragma omp taskwait
}

static void reductions()
{
    long total = 0;
    volatile int none = 0;
#pragma omp taskloop reduction(+ : total) num_tasks(4)
    for (int i = 1; i <= 4; i++)
        total += i * (ran++ >= 0);
#pragma omp taskloop reduction(+ : total)
    for (int i = 0; i < none; i++)
        total += 1000;
#pragma omp taskgroup task_reduction(+ : total)
    for (int i = 0; i < 3; i++) {
#pragma omp task in_reduction(+ : total)
        total += 100 * (ran++ >= 0);
    }
#pragma omp parallel reduction(task, + : total) num_threads(2)
    {
#pragma omp task in_reduction(+ : total)
        total += 10000 * (ran++ >= 0);
    }
#pragma omp parallel num_threads(2)
#pragma omp for reduction(task, + : total) schedule(dynamic)
    for (int i = 0; i < 3; i++) {
#pragma omp task in_reduction(+ : total)
        total += 100000 * (ran++ >= 0);
    }
    sum = total;
}

static void bounds()
{
    volatile unsigned long long top = ULLONG_MAX - 3;
    int last = 0;
#pragma omp taskloop grainsize(1) lastprivate(last)
    for (int i = 20; i > -9; i -= 3)
        sum += (last = i) * (ran++ >= 0);
#pragma omp taskloop grainsize(1) nogroup
    for (unsigned long long i = top; i > top - 9; i -= 2)
        sum += static_cast<long>(top - i) * (ran++ >= 0);
#pragma omp taskwait
    sum += last;
}

/* Far more tasks than would fit on the stack at once. */
static void long_taskloop()
{
#pragma omp taskloop grainsize(1)
    for (int i = 0; i < 60000; i++)
        sum += i * (ran++ >= 0);
}

static void events()
{
    Counted counted;
    for (int i = 0; i < 4; i++) {
        omp_event_handle_t plain{}, copied{};
#pragma omp task detach(plain) if (i % 2)
        {
            sum += i * (ran++ >= 0);
            omp_fulfill_event(plain);
        }
#pragma omp task detach(copied) firstprivate(counted) if (i % 2)
        {
            sum += counted.use();
            omp_fulfill_event(copied);
        }
    }
#pragma omp taskwait
}

/* Each task waits for the one that cancels. Only that with a constructed variable still runs. */
static void discards()
{
    Counted counted;
    omp_event_handle_t never;
    int all_made = 0;
#pragma omp taskgroup
    {
#pragma omp task depend(out : all_made) shared(all_made)
        {
            ran++;
            await_flag(&all_made, 1);
#pragma omp cancel taskgroup
        }
#pragma omp task depend(in : all_made)
        sum += 1000;
#pragma omp task depend(in : all_made) detach(never)
        sum += 1000;
#pragma omp task depend(in : all_made) firstprivate(counted)
        sum += counted.use();
        raise_flag(&all_made);
#pragma omp taskwait
#pragma omp task
        sum += 1000;
    }
    fact("discarded", 3);
}

int main(int argc, char **argv)
{
    const std::string scene = argv[argc - 1];
#pragma omp parallel num_threads(2)
#pragma omp single
    (scene == "constructors" ? constructors
     : scene == "reductions" ? reductions
     : scene == "bounds"     ? bounds
     : scene == "events"     ? events
     : scene == "discards"   ? discards
                             : long_taskloop)();
    fact("sum", sum);
    fact("ran", ran);
    fact("copies", copies);
    fact("destructions", destructions);
}

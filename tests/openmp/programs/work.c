#include "scenes.h"

#define ITERATIONS 23

static void loops(void)
{
#pragma omp parallel num_threads(3)
    {
        NEXT_LINE("static");
#pragma omp for schedule(static)
        for (int i = 0; i < ITERATIONS; i++)
            weft_value("iteration", i);
        NEXT_LINE("dynamic");
#pragma omp for schedule(dynamic, 4)
        for (int i = 0; i < ITERATIONS; i++)
            weft_value("iteration", i);
        NEXT_LINE("guided");
#pragma omp for schedule(guided) nowait
        for (int i = 0; i < ITERATIONS; i++)
            weft_value("iteration", i);
        NEXT_LINE("cut");
#pragma omp for schedule(static, 20) nowait
        for (int i = 0; i < ITERATIONS; i++)
            weft_value("iteration", i);
    }
}

/* On both sides of what the journal's short record holds, and with teams that change. */
static void sizes(void)
{
    static const int counts[] = {65535, 65535, 65536, 400000, 7, 7};
    for (int round = 0; round < 6; round++) {
#pragma omp parallel num_threads(2 + round / 3)
        {
            int first = -1, ran = 0;
#pragma omp for schedule(static) nowait
            for (int i = 0; i < counts[round]; i++)
                first = ran++ ? first : i;
            weft_value("first", first);
            weft_value("ran", ran);
        }
    }
}

static void distribute(void)
{
#pragma omp teams distribute parallel for num_teams(2) thread_limit(2) num_threads(2)
    for (int i = 0; i < ITERATIONS; i++)
        weft_value("iteration", i);
}

static void blocks(void)
{
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
        NEXT_LINE("single");
#pragma omp single
        weft_value("single", 1);
        NEXT_LINE("sections");
#pragma omp sections
        {
#pragma omp section
            weft_value("section", 1);
#pragma omp section
            weft_value("section", 2);
        }
        NEXT_LINE("masked");
#pragma omp masked filter(1)
        weft_value("masked", 1);
        if (omp_get_thread_num() == 0)
            linger("late");
        NEXT_LINE("barrier");
#pragma omp barrier
        NEXT_LINE("ordered loop");
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < ITERATIONS; i++) {
            NEXT_LINE("ordered");
#pragma omp ordered
            weft_value("ordered", i);
        }
#pragma omp for reduction(+ : sum)
        for (int i = 0; i < ITERATIONS; i++)
            sum += i;
    }
    fact("sum", sum);
}

static void cancelled_loop(void)
{
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 1000; i++) {
#pragma omp cancel for if (i > 3)
        }
        weft_value("after", 0);
    }
}

/* Thread 0 holds while thread 1 waits. */
static void contention(void)
{
    int holding = 0, waiting = 0;
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        int is_waiter = omp_get_thread_num();
        if (is_waiter) {
            await_flag(&holding, 1);
            fact("tested", omp_test_lock(&lock));
            raise_flag(&waiting);
        }
        NEXT_LINE("set");
        omp_set_lock(&lock);
        if (!is_waiter) {
            raise_flag(&holding);
            await_flag(&waiting, 1);
            nap(50);
            linger("lock held");
        }
        omp_unset_lock(&lock);
#pragma omp barrier
        if (is_waiter) {
            await_flag(&holding, 2);
            raise_flag(&waiting);
        }
        NEXT_LINE("critical");
#pragma omp critical
        if (!is_waiter) {
            raise_flag(&holding);
            await_flag(&waiting, 2);
            nap(50);
            linger("critical held");
        }
    }
}

static void many_locks(void)
{
    int count = 0, nested_count = 0;
    omp_nest_lock_t lock;
    omp_init_nest_lock(&lock);
#pragma omp parallel num_threads(3)
    for (int i = 0; i < 500; i++) {
#pragma omp critical(counter)
        weft_value("critical", ++count);
        omp_set_nest_lock(&lock);
        omp_test_nest_lock(&lock);
        weft_value("nested", ++nested_count);
        omp_unset_nest_lock(&lock);
        omp_unset_nest_lock(&lock);
    }
    fact("count", count);
}

/* No instruction does this, so GCC calls the runtime, which takes a lock. */
static void atomic(void)
{
#ifndef __clang__
    long double total = 0;
#pragma omp parallel num_threads(2)
    for (int i = 0; i < 10; i++) {
#pragma omp atomic
        total += 1;
    }
    fact("total", (long long)total);
#endif
}

SCENES(SCENE(loops), SCENE(sizes), SCENE(distribute), SCENE(blocks), SCENE(cancelled_loop),
       SCENE(contention), SCENE(many_locks), SCENE(atomic))

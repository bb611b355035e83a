#include "scenes.h"

static void sizes(void)
{
    for (int round = 0; round < 12; round++) {
        NEXT_LINE("region");
#pragma omp parallel num_threads(1 + round % 4)
        {
            /* libgomp ends the threads that a smaller team does not need. */
            static thread_local int regions_seen;
            if (!regions_seen++)
                fact("new thread", 1);
            tell_thread_number();
            if (omp_get_thread_num() == 0)
                fact("size", omp_get_num_threads());
        }
    }
}

static void wide(void)
{
#pragma omp parallel num_threads(24)
    tell_thread_number();
}

static void nested(void)
{
#pragma omp parallel num_threads(2)
    {
        NEXT_LINE("inner");
#pragma omp parallel num_threads(3)
        {
            tell_thread_number();
            NEXT_LINE("serialized");
#pragma omp parallel if (0)
            fact("innermost level", omp_get_level());
        }
    }
}

static void league(int teams)
{
    NEXT_LINE("league");
#pragma omp teams num_teams(teams) thread_limit(2)
    {
        NEXT_LINE("inside");
#pragma omp parallel num_threads(2)
        {
            weft_value("team number", omp_get_team_num());
            fact("team", omp_get_team_num());
        }
    }
}

static void league_of_one(void)
{
    league(1);
}

static void league_of_three(void)
{
    league(3);
}

static void *run_regions(void *unused)
{
    for (int round = 0; round < 20; round++) {
#pragma omp parallel num_threads(2)
        {
            tell_thread_number();
#pragma omp task
            fact("task", 1);
        }
        fact("regions", 1);
    }
    return unused;
}

static void pthreads(void)
{
    pthread_t threads[3];
    for (int wave = 0; wave < 2; wave++) {
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, run_regions, NULL);
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    }
}

static void serial_gap(void)
{
    for (int round = 0; round < 2; round++) {
#pragma omp parallel num_threads(3)
        tell_thread_number();
        linger("serial");
    }
}

SCENES(SCENE(sizes), SCENE(wide), SCENE(nested), SCENE(league_of_one), SCENE(league_of_three),
       SCENE(pthreads), SCENE(serial_gap))

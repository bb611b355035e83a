#include "libruntime/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const char *first_set(const char *const *variables)
{
    const char *value = NULL;
    while (*variables && !(value = getenv(*variables)))
        variables++;
    return value;
}

static uint32_t number_or(const char *text, uint32_t otherwise)
{
    return text ? (uint32_t)strtoul(text, NULL, 10) : otherwise;
}

/* FNV-1a. Only the hash is kept, since one of the values is Open MPI's key for the network. */
static uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3u;
    return hash * 0x100000001b3u;
}

void job_identify(struct journal_origin *origin)
{
    static const char *const ranks[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", NULL};
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", NULL};
    static const char *const job_marks[] = {"OMPI_MCA_orte_precondition_transports",
                                            "PMIX_NAMESPACE",
                                            "SLURM_JOB_ID",
                                            "SLURM_STEP_ID",
                                            "SLURM_RESTART_COUNT",
                                            NULL};
    origin->pid = (uint32_t)getpid();
    origin->rank = number_or(first_set(ranks), JOURNAL_NO_RANK);
    origin->ranks = number_or(first_set(sizes), 0);
    gethostname(origin->host, sizeof origin->host - 1);

    const char *launch = getenv(LAUNCH_VARIABLE);
    if (launch)
        snprintf(origin->launch, sizeof origin->launch, "%s", launch);
    else
        snprintf(origin->launch, sizeof origin->launch, "%.64s-%" PRIu32 "-%jx", origin->host,
                 origin->pid, (intmax_t)time(NULL));

    uint64_t hash = 0xcbf29ce484222325u;
    if (origin->rank == JOURNAL_NO_RANK)
        hash = hash_text(hash, origin->launch);
    for (const char *const *mark = job_marks; *mark; mark++)
        hash = hash_text(hash, getenv(*mark));
    snprintf(origin->job, sizeof origin->job, "%016" PRIx64, hash);
}

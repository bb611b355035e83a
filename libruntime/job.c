#include "libruntime/job.h"

#include "libtrace/support/text_hash.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* The innermost launcher comes first: mpirun and Hydra start their daemons through Slurm, whose
 * variables then differ from node to node. */
static const struct launcher {
    const char *rank, *size, *needed, *marks[6];
} launchers[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_SIZE",
     {"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK",
     "PMI_SIZE",
     "PMI_SIZE",
     {"PMI_JOBID", "FLUX_JOB_ID", "SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     "SLURM_STEP_NUM_TASKS",
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
    {"PMIX_RANK", "PMIX_SIZE", "PMIX_NAMESPACE", {"PMIX_NAMESPACE"}},
    {0},
};

static const char *value_of(char *const *environment, const char *name)
{
    size_t length = strlen(name);
    for (; environment && *environment; environment++)
        if (strncmp(*environment, name, length) == 0 && (*environment)[length] == '=')
            return *environment + length + 1;
    return nullptr;
}

static uint32_t number_of(char *const *environment, const char *name)
{
    const char *text = value_of(environment, name);
    return text ? (uint32_t)strtoul(text, nullptr, 10) : 0;
}

/* Hydra names the job in no variable. But the proxy at the other end of the rank's socket has the
 * address of mpiexec among its arguments. 0 under another launcher. */
static uint64_t hydra_world(int socket)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    char text[4096];
    if (!socket || getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return 0;
    snprintf(text, sizeof text, "/proc/%d/cmdline", proxy.pid);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    ssize_t length = read(file, text, sizeof text - 1);
    close(file);
    text[length > 0 ? length : 0] = '\0';
    uint64_t world = 0;
    for (const char *word = text, *next; (next = word + strlen(word) + 1) < text + length;
         word = next)
        if (strcmp(word, "--control-port") == 0 || strcmp(word, "--pgid") == 0)
            world = text_hash(world ^ TEXT_HASH_START, next);
    return world;
}

struct job job_identify(char *const *environment)
{
    const struct launcher *launcher = launchers;
    while (launcher->rank &&
           !(value_of(environment, launcher->rank) && value_of(environment, launcher->needed)))
        launcher++;
    /* A single Slurm task may well be an interactive shell, whose programs are jobs of their own.
     */
    if (!launcher->rank || (strcmp(launcher->rank, "SLURM_PROCID") == 0 &&
                            number_of(environment, launcher->size) == 1))
        return (struct job){.rank = JOURNAL_NO_RANK};

    /* Only a hash is kept, since one of the marks is Open MPI's key for the network. */
    uint64_t world = text_hash(TEXT_HASH_START, value_of(environment, launcher->size));
    for (const char *const *mark = launcher->marks; *mark; mark++)
        world = text_hash(world, value_of(environment, *mark));
    uint64_t hydra = strcmp(launcher->rank, "PMI_RANK") == 0
                         ? hydra_world((int)number_of(environment, "PMI_FD"))
                         : 0;
    return (struct job){number_of(environment, launcher->rank),
                        number_of(environment, launcher->size), hydra ? hydra : world,
                        value_of(environment, "OMPI_PARENT_PORT") ||
                            number_of(environment, "PMI_SPAWNED")};
}

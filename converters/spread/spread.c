#include "converters/spread/spread.h"

#include "converters/command.h"
#include "converters/paraver/prv_text.h"
#include "converters/perfetto/packets.h"
#include "converters/spread/mpi_network.h"
#include "libtrace/merge/shared_work.h"

#include <dlfcn.h>
#include <stdlib.h>

static const struct mpi_network *module;

static const struct mpi_network *load_module(void)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", nullptr);
    g_autofree char *folder = g_path_get_dirname(program ? program : "");
    g_autofree char *path = g_build_filename(folder, "..", "lib", "libweft-spread.so", nullptr);
    /* Open MPI's own plug-ins need its symbols. */
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    return library ? dlsym(library, MPI_NETWORK_SYMBOL) : nullptr;
}

static void disconnect(void)
{
    workers_dismiss();
    module->stop();
}

void spread_over_mpi(void)
{
    static worker_job *const jobs[] = {seal_share_job, link_events_job, prv_render_job,
                                       packets_render_job, nullptr};
    const char *size = g_getenv("OMPI_COMM_WORLD_SIZE");
    if (module || !size || g_str_equal(size, "1"))
        return;
    if (!(module = load_module())) {
        if (g_strcmp0(g_getenv("OMPI_COMM_WORLD_RANK"), "0") != 0)
            exit(EXIT_DONE);
        tell_user("rank 0 works alone: %s", dlerror());
        return;
    }
    const struct worker_network *network = module->start();
    atexit(disconnect);
    workers_connect(network, jobs);
    if (network->own != 0)
        exit(EXIT_DONE);
}

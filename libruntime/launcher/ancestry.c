#include "libruntime/launcher/ancestry.h"

#include "libtrace/journal/process.h"

#include <glib.h>
#include <stdlib.h>

enum {
    FIELD_PARENT = 4,
    FIELD_START = 22,
};

/* Empty if it cannot be read. */
static char *read_about(pid_t pid, const char *name, size_t *size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    char *text;
    *size = 0;
    return g_file_get_contents(path, &text, size, nullptr) ? text : g_strdup("");
}

/* Fields are numbered as in proc(5). The second is the name, which may hold anything. */
static uint64_t status_field(pid_t pid, unsigned number)
{
    size_t size;
    g_autofree char *text = read_about(pid, "stat", &size);
    const char *name_end = strrchr(text, ')');
    g_auto(GStrv) fields = g_strsplit(name_end ? name_end : "", " ", 0);
    return number - 2 < g_strv_length(fields) ? strtoull(fields[number - 2], nullptr, 10) : 0;
}

static bool is_same_rank(pid_t pid, const struct job *job)
{
    size_t size;
    g_autofree char *text = read_about(pid, "environ", &size);
    g_autoptr(GPtrArray) environment = g_ptr_array_new();
    for (size_t at = 0; at < size; at += strlen(text + at) + 1)
        g_ptr_array_add(environment, text + at);
    g_ptr_array_add(environment, nullptr);
    struct job other = job_identify((char **)environment->pdata);
    return other.rank == job->rank && other.world == job->world;
}

static bool is_recording(pid_t pid)
{
    size_t size;
    g_autofree char *maps = read_about(pid, "maps", &size);
    /* The system's journals end alike. */
    return g_regex_match_simple("/[0-9]+-[0-9a-f]+\\" JOURNAL_SUFFIX "$", maps,
                                G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

pid_t ancestry_find_root(pid_t pid, const struct job *job)
{
    pid_t root = pid;
    while ((pid = (pid_t)status_field(pid, FIELD_PARENT)) > 0)
        if (job->rank == JOURNAL_NO_RANK ? is_recording(pid) : is_same_rank(pid, job))
            root = pid;
    return root;
}

uint64_t ancestry_identify(pid_t pid)
{
    g_autofree char *text = g_strdup_printf("%s %d %" G_GUINT64_FORMAT, g_get_host_name(), pid,
                                            status_field(pid, FIELD_START));
    return text_hash(own_pid_space() ^ TEXT_HASH_START, text);
}

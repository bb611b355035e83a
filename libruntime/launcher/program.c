#include "libruntime/launcher/program.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *program_find(const char *name)
{
    char *path = g_find_program_in_path(name);
    if (!path)
        errno = strchr(name, '/') && access(name, F_OK) == 0 ? EACCES : ENOENT;
    return path;
}

/* False for a script. */
static bool is_static(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ, nullptr);
    size_t count = 0;
    bool lacks_loader = elf_kind(elf) == ELF_K_ELF && elf_getphdrnum(elf, &count) == 0;
    GElf_Phdr segment;
    for (size_t i = 0; i < count; i++)
        lacks_loader &= gelf_getphdr(elf, (int)i, &segment) && segment.p_type != PT_INTERP;
    elf_end(elf);
    if (file >= 0)
        close(file);
    /* The loader itself can be run as a program. */
    return lacks_loader && !g_str_has_prefix(basename(path), "ld-");
}

bool program_check(const char *path, GError **error)
{
    struct stat status;
    if (is_static(path))
        return fail(error, "%s is linked statically, so weft cannot load into it", path);
    if (stat(path, &status) == 0 && (status.st_mode & S_ISUID) && status.st_uid != geteuid())
        return fail(error, "%s runs as another user, so weft cannot load into it", path);
    return true;
}

char *program_find_library(const struct settings *settings, GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", error);
    if (!self)
        return nullptr;
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *library = g_canonicalize_filename(
        settings->runtime_detail ? "../lib/libweft-detail.so" : "../lib/libweft.so", folder);
    if (access(library, R_OK) != 0) {
        fail_errno(error, "%s", library);
        return nullptr;
    }
    if (!strpbrk(library, " :$"))
        return g_steal_pointer(&library);
    /* LD_PRELOAD has no way to quote these. This process keeps the folder open instead. */
    g_autofree char *libraries = g_path_get_dirname(library);
    g_autofree char *pid = g_file_read_link("/proc/self", nullptr);
    return g_strdup_printf("/proc/%s/fd/%d/%s", pid, open(libraries, O_PATH | O_CLOEXEC),
                           basename(library));
}

static void prepend(const char *variable, const char *entry)
{
    const char *rest = g_getenv(variable);
    g_autofree char *list = g_strjoin(":", entry, rest && *rest ? rest : nullptr, nullptr);
    g_setenv(variable, list, true);
}

void program_preload(const char *library)
{
    prepend("LD_PRELOAD", library);
    /* NVIDIA's driver calls the library when CUDA starts. */
    g_setenv("CUDA_INJECTION64_PATH", library, false);
    /* A program built with AddressSanitizer would refuse to start behind a preloaded library. */
    prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
}

int program_failed(const char *name)
{
    int cause = errno;
    if (cause == ENOENT && !strchr(name, '/'))
        tell_user("%s: command not found%s", name,
                  access(name, X_OK) == 0 ? "; put ./ before it" : "");
    else
        tell_user("cannot run %s: %s", name, g_strerror(cause));
    return cause == ENOENT ? 127 : 126;
}

void program_execute(char *const *arguments)
{
    execvp(arguments[0], arguments);
    _exit(program_failed(arguments[0]));
}

/* `weft info`: what this build supports, and what it will record of a program. */
#include "converters/command.h"
#include "converters/info/binary.h"
#include "converters/info/build.h"

#include <otf2/OTF2_GeneralDefinitions.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define LATE_LOADING "one that it loads with dlopen() is still recorded"

static G_GNUC_PRINTF(2, 3) void row(const char *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A file's name must not steer the terminal. */
    for (char *at = text; *at; at++)
        *at = g_ascii_iscntrl(*at) ? '?' : *at;
    printf("%-14s%s\n", topic, text);
}

static void describe_build(void)
{
    row("weft", WEFT_VERSION);
    row("Archives", "OTF2 " OTF2_VERSION);
    if (!this_build.can_record) {
        row("Recording", "no: this build has only the converters (WEFT_RECORDER=OFF)");
        return;
    }
    row("MPI", "%s (built with %s), from C, C++ and Fortran", this_build.mpi,
        this_build.mpi_version);
    row("OpenMP", "LLVM's runtime and others with OMPT; GCC's libgomp");
    row("Devices", "LLVM's offload runtime; NVIDIA GPUs %s",
        this_build.has_cupti ? "timed by CUPTI" : "timed from the host (built without CUPTI)");
}

static bool is_executable(const struct program *program, const struct binary *binary)
{
    return binary == program->binaries->pdata[0];
}

static void describe_mpi(const struct program *program)
{
    const struct binary *library = program_definer(program, TRAIT_MPI);
    const char *family = !library                            ? nullptr
                         : library->defines & TRAIT_OPEN_MPI ? "Open MPI"
                         : library->defines & TRAIT_MPICH    ? "MPICH"
                                                             : "an unknown MPI";
    if (!library)
        row("MPI", "none: it links no MPI library; " LATE_LOADING);
    else if (is_executable(program, library))
        row("MPI", "not recorded: MPI is linked statically; link the shared library");
    else if (strcmp(family, this_build.mpi) != 0)
        row("MPI", "not recorded: %s is %s; build weft with that MPI", library->path, family);
    else
        row("MPI", "recorded: %s is %s", library->path, family);
}

static void describe_openmp(const struct program *program)
{
    const struct binary *runtime = program_definer(program, TRAIT_LLVM_OPENMP | TRAIT_GNU_OPENMP);
    const char *tool = g_getenv("OMP_TOOL");
    if (!runtime)
        row("OpenMP", "none: it links no OpenMP runtime; " LATE_LOADING);
    else if (!(runtime->defines & TRAIT_LLVM_OPENMP) && is_executable(program, runtime))
        row("OpenMP", "not recorded: libgomp is linked statically; link the shared library");
    else if (!(runtime->defines & TRAIT_LLVM_OPENMP))
        row("OpenMP",
            "recorded: %s is GCC's runtime; static loops and masked blocks are inlined and "
            "do not show",
            runtime->path);
    else if (!(runtime->defines & TRAIT_OMPT))
        row("OpenMP", "not recorded: %s was built without OMPT", runtime->path);
    else if (tool && g_ascii_strcasecmp(tool, "disabled") == 0)
        row("OpenMP", "not recorded: OMP_TOOL=disabled turns OMPT off");
    else if (!is_executable(program, runtime) &&
             is_executable(program, program_definer(program, TRAIT_OMPT)))
        row("OpenMP", "not recorded: the program has an OMPT tool of its own");
    else
        row("OpenMP", "recorded: %s has OMPT", runtime->path);
}

static void describe_devices(const struct program *program)
{
    const struct binary *offload = program_definer(program, TRAIT_LLVM_OFFLOAD);
    bool uses_cuda = program_definer(program, TRAIT_CUDA) || program_importer(program, TRAIT_CUDA);
    if (offload)
        row("Devices", "recorded: %s is LLVM's offload runtime", offload->path);
    else if (uses_cuda && this_build.has_cupti)
        row("Devices", "recorded: it uses CUDA, which CUPTI observes");
    else if (uses_cuda)
        row("Devices", "not recorded: it uses CUDA, and weft was built without CUPTI");
    else if (program_importer(program, TRAIT_GNU_OFFLOAD))
        row("Devices", "host only: GCC's runtime shows target constructs, but no device's work");
    else
        row("Devices", "none: it links no offload runtime");
}

static void describe_program(const struct program *program)
{
    for (unsigned i = 0; i < program->missing->len; i++)
        row("Missing", "%s: the loader does not find it, so the program will not start",
            (const char *)program->missing->pdata[i]);
    describe_mpi(program);
    describe_openmp(program);
    describe_devices(program);

    const struct binary *executable = program->binaries->pdata[0], *marked = nullptr;
    for (unsigned i = program->binaries->len; i--;)
        if (((const struct binary *)program->binaries->pdata[i])->has_marks)
            marked = program->binaries->pdata[i];
    if (marked)
        row("Marks", "recorded: %s uses weft's regions, values or labels", marked->path);
    else
        row("Marks", "none: it does not use weft.h or the Fortran module");
    row("Source lines", "%s",
        executable->has_lines ? "recorded: it has debug information"
                              : "not recorded: places will be offsets; compile with -g");
}

static bool is_script(const char *path)
{
    char start[2] = "";
    FILE *file = fopen(path, "re");
    bool has_start = file && fread(start, 1, sizeof start, file) == sizeof start;
    if (file)
        fclose(file);
    return has_start && memcmp(start, "#!", sizeof start) == 0;
}

/* nullptr if the recording library can be preloaded. */
static const char *obstacle(const struct binary *executable, const struct binary *self,
                            const struct stat *status)
{
    if (!this_build.can_record)
        return "this build of weft has no recorder";
    if (executable->machine != self->machine || executable->elf_class != self->elf_class)
        return "it is for another architecture than weft";
    if (!executable->has_interpreter)
        return "it is linked statically, or is a library; link a dynamic executable";
    if ((status->st_mode & S_ISUID && status->st_uid != getuid()) ||
        (status->st_mode & S_ISGID && status->st_gid != getgid()))
        return "it runs as another user or group, so the loader preloads nothing";
    return nullptr;
}

static bool inspect(const char *name, GError **error)
{
    g_autofree char *found = strchr(name, '/') ? nullptr : g_find_program_in_path(name);
    const char *path = found ? found : name;
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "%s", path);
    if (!S_ISREG(status.st_mode))
        return fail(error, "%s is not a program", path);
    if (is_script(path)) {
        row("Program", "%s", path);
        row("Recording", "a script: the program that it starts is recorded; ask about that one");
        return true;
    }

    struct binary *executable = binary_read(path, error);
    struct binary *self = executable ? binary_read("/proc/self/exe", error) : nullptr;
    const char *why_not = self ? obstacle(executable, self, &status) : nullptr;
    struct program program = {};
    bool is_read = self && (why_not || program_load(&program, g_steal_pointer(&executable), error));
    if (is_read)
        row("Program", "%s", path);
    if (is_read && why_not)
        row("Recording", "not recorded: %s", why_not);
    else if (is_read)
        describe_program(&program);
    program_clear(&program);
    binary_free(executable);
    binary_free(self);
    return is_read;
}

static int info_main(const struct command *command, int argc, char **argv)
{
    g_auto(GStrv) operands = command_parse(command, argv, nullptr, 0, 1);
    g_autoptr(GError) error = nullptr;
    if (!operands[0])
        describe_build();
    else if (!inspect(operands[0], &error))
        return command_failed(error);
    return EXIT_DONE;
}

COMMAND(info, .position = 200, .operands = "[PROGRAM]",
        .summary = "Show what this build supports, or what it will record of a program",
        .example = "  weft info\n  weft info ./app", .main = info_main);

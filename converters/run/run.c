/* `weft run`: starts the program with the recording library, waits, and seals its journal. */
#include "converters/command.h"
#include "libruntime/clock.h"
#include "libruntime/job.h"
#include "libruntime/launcher/topology.h"
#include "libruntime/settings.h"
#include "libtrace/journal/launch.h"
#include "libtrace/seal/seal.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static gboolean export_option(const char *spelling, const char *value, void *unused, GError **error)
{
    for (const struct setting *setting = setting_table; setting->option; setting++)
        if (spelling[1] == '-' ? strcmp(spelling + 2, setting->option) == 0
                               : spelling[1] == setting->letter)
            g_setenv(setting->variable, value ? value : "yes", true);
    return true;
}

static char **parse(const struct command *command, char **argv, struct settings *settings)
{
    g_autoptr(GArray) entries = g_array_new(true, true, sizeof(GOptionEntry));
    for (const struct setting *setting = setting_table; setting->option; setting++) {
        GOptionEntry entry = {setting->option,
                              setting->letter,
                              setting->operand ? G_OPTION_FLAG_FILENAME : G_OPTION_FLAG_NO_ARG,
                              G_OPTION_ARG_CALLBACK,
                              export_option,
                              setting->help,
                              setting->operand};
        g_array_append_val(entries, entry);
    }
    char **program = command_parse(
        command, argv, (const GOptionEntry *[]){(GOptionEntry *)entries->data, NULL}, 1, UINT_MAX);
    char complaint[SETTING_MESSAGE_SIZE];
    if (!settings_from_environment(settings, complaint))
        exit(command_misused(command, "%s", complaint));
    return program;
}

static void preload(const struct settings *settings)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self);
    g_autofree char *library = g_canonicalize_filename(
        settings->runtime_detail ? "../lib/libweft-detail.so" : "../lib/libweft.so", folder);
    g_autofree char *list = g_strjoin(":", library, g_getenv("LD_PRELOAD"), NULL);
    g_setenv("LD_PRELOAD", list, true);
    g_setenv("CUDA_INJECTION64_PATH", library, false);
}

static void write_launch(const char *path, struct launch_header *launch, const GArray *cpus)
{
    launch->last_alive = clock_now();
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    g_byte_array_append(bytes, (const guint8 *)launch, sizeof *launch);
    g_byte_array_append(bytes, (const guint8 *)cpus->data, cpus->len * sizeof(struct launch_cpu));
    g_file_set_contents_full(path, (const char *)bytes->data, bytes->len, G_FILE_SET_CONTENTS_NONE,
                             0666, NULL);
}

static int wait_forwarding(pid_t child, const sigset_t *signals)
{
    int status = 0;
    for (siginfo_t signal; waitpid(child, &status, WNOHANG) == 0;)
        if (sigwaitinfo(signals, &signal) > 0 && signal.si_signo != SIGCHLD &&
            signal.si_code != SI_KERNEL)
            kill(child, signal.si_signo);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings;
    g_auto(GStrv) program = parse(command, argv, &settings);
    g_autofree char *directory =
        g_canonicalize_filename(settings.output ? settings.output : "trace", NULL);
    g_autofree char *folder = g_build_filename(directory, JOURNAL_FOLDER, NULL);
    struct journal_origin origin = {0};
    g_unsetenv(LAUNCH_VARIABLE);
    job_identify(&origin);
    clock_choose(!settings.system_clock);
    g_mkdir_with_parents(folder, 0777);
    g_setenv("WEFT_OUTPUT", directory, true);
    g_setenv(LAUNCH_VARIABLE, origin.launch, true);
    preload(&settings);

    sigset_t all, original;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &original);
    pid_t child = fork();
    if (child <= 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &original, NULL);
        execvp(program[0], program);
        tell_user("%s: %s", program[0], g_strerror(errno));
        _exit(127);
    }

    g_autoptr(GArray) cpus = topology_read();
    g_autofree char *launch_path = g_strconcat(folder, "/", origin.launch, LAUNCH_SUFFIX, NULL);
    struct launch_header launch = {
        LAUNCH_MAGIC, JOURNAL_FORMAT, cpus->len, (uint32_t)child, 0, 0, 0, 0};
    write_launch(launch_path, &launch, cpus);
    int status = launch.wait_status = wait_forwarding(child, &all);
    launch.has_ended = true;
    write_launch(launch_path, &launch, cpus);
    sigprocmask(SIG_SETMASK, &original, NULL);

    g_autoptr(GError) error = NULL;
    unsigned journals;
    if (!seal_launch(directory, origin.launch, &journals, &error))
        tell_user("%s", error->message);
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    return WEXITSTATUS(status);
}

COMMAND(run, .position = 1, .operands = "PROGRAM [ARGUMENT...]",
        .summary = "Run a program and record its trace",
        .example = "  mpirun -n 4 weft run -o trace ./app input.dat", .runs_program = true,
        .main = run);

/* `weft run`: starts the program with the recording library, waits, and seals its journal.
 * Whatever goes wrong with weft, the program runs and its exit status stands. */
#include "converters/command.h"
#include "converters/run/earlier_run.h"
#include "libruntime/launcher/program.h"
#include "libruntime/launcher/supervisor.h"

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
    char **program = command_parse(command, argv,
                                   (const GOptionEntry *[]){(GOptionEntry *)entries->data, nullptr},
                                   1, UINT_MAX);
    char complaint[SETTING_MESSAGE_SIZE];
    if (!settings_from_environment(settings, complaint))
        exit(command_misused(command, "%s", complaint));
    return program;
}

static G_GNUC_NORETURN void run_untraced(const struct supervisor *supervisor, char **program,
                                         const char *reason)
{
    tell_user("not recording: %s", reason);
    supervisor_restore(supervisor);
    program_execute(program);
}

static void *beat_for_ever(void *watch)
{
    for (;;) {
        sleep(HEARTBEAT_SECONDS);
        watch_beat(watch);
    }
    return nullptr;
}

/* In a process of its own, which may run out of memory or time without changing the exit status.
 * mpirun and Slurm follow their SIGTERM with SIGKILL, so only the user's Ctrl-C interrupts it. */
static void seal_apart(struct watch *watch)
{
    pid_t sealer = fork_dependent();
    if (sealer == 0) {
        sigset_t interrupts;
        sigemptyset(&interrupts);
        sigaddset(&interrupts, SIGINT);
        sigaddset(&interrupts, SIGQUIT);
        sigprocmask(SIG_UNBLOCK, &interrupts, nullptr);
        watch_seal(watch);
        exit(EXIT_DONE);
    }
    int status;
    if (sealer < 0 || waitpid(sealer, &status, 0) < 0 || status != 0)
        tell_user("sealing was cut short; `weft merge %s` finishes it", watch->directory);
}

static void note_life(void *watch)
{
    watch_note_life(watch);
}

static int run_and_seal(struct supervisor *supervisor, struct watch *watch)
{
    watch->header.program_pid = (uint32_t)supervisor->program;
    release_inherited_descriptors();
    watch_describe_node(watch);
    int status = watch->header.wait_status =
        supervisor_wait(supervisor, beat_for_ever, note_life, watch);
    watch->header.has_status = true;
    /* Sealing waits for a copy that is being made, but not for a disk that is being flushed. */
    if (*watch->header.scratch)
        supervisor_reap(supervisor);
    watch_end(watch);
    seal_apart(watch);
    supervisor_reap(supervisor);
    return status;
}

static int run(const struct command *command, int argc, char **argv)
{
    struct settings settings;
    g_auto(GStrv) program = parse(command, argv, &settings);
    g_autofree char *path = program_find(program[0]);
    if (!path)
        return program_failed(program[0]);

    struct supervisor supervisor;
    supervisor_begin(&supervisor);
    g_autoptr(GError) error = nullptr;
    g_autofree char *library = program_find_library(&settings, &error);
    if (!library || !program_check(path, &error))
        run_untraced(&supervisor, program, error->message);
    struct watch watch = {.job = job_identify(environ), .program = program[0]};
    watch.header.program_pid = (uint32_t)getpid();
    watch_locate(&watch, &settings);
    if (!watch_begin(&watch, &settings, &error))
        run_untraced(&supervisor, program, error->message);
    move_earlier_run_aside(&watch);

    supervisor.program = fork_dependent();
    if (supervisor.program < 0)
        run_untraced(&supervisor, program, "no further process can be started");
    if (supervisor.program == 0) {
        g_setenv(LAUNCH_VARIABLE, watch.seat.folder, true);
        program_preload(library);
        supervisor_restore(&supervisor);
        program_execute(program);
    }
    int status = run_and_seal(&supervisor, &watch);
    watch_clear(&watch);
    return supervisor_end_like(status);
}

COMMAND(run, .position = 1, .operands = "PROGRAM [ARGUMENT...]",
        .summary = "Run a program and record its trace",
        .example = "  mpirun -n 4 weft run -o trace ./app input.dat", .runs_program = true,
        .main = run);

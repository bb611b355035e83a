/* `weft watch`: the helper that the recording library starts if there is no `weft run`. It answers
 * with the launch's folder on standard output. */
#include "converters/command.h"
#include "converters/run/earlier_run.h"
#include "libruntime/launcher/ancestry.h"
#include "libruntime/launcher/supervisor.h"
#include "libtrace/journal/process.h"
#include "libtrace/seal/launch.h"

static bool answer(const char *folder)
{
    return write(STDOUT_FILENO, folder, strlen(folder) + 1) > 0;
}

/* Another process of the same rank, or an ancestor, may have a helper already. */
static bool answer_with_open_launch(const struct watch *watch)
{
    g_autofree char *pattern = g_strdup_printf("*-%s.%u", watch->id, watch_rank(watch));
    g_autoptr(GPtrArray) folders = runs_list_launches(watch->directory, pattern);
    for (unsigned i = 0; i < folders->len; i++) {
        g_autofree struct launch_header *header = launch_read_header(folders->pdata[i], nullptr);
        if (header && !header->is_over && header->program_pid == watch->header.program_pid)
            return answer(folders->pdata[i]);
    }
    return false;
}

static void watch_to_the_end(struct watch *watch)
{
    watch_describe_node(watch);
    while (process_state(watch->header.pid_space, watch->header.program_pid,
                         1000 * HEARTBEAT_SECONDS) == PROCESS_ALIVE)
        watch_beat(watch);
    watch_end(watch);
    watch_seal(watch);
}

static int watch_main(const struct command *command, int argc, char **argv)
{
    g_auto(GStrv) operands = command_parse(command, argv, nullptr, 3, 3);
    struct settings settings;
    char complaint[SETTING_MESSAGE_SIZE];
    if (!settings_from_environment(&settings, complaint))
        return command_misused(command, "%s", complaint);
    if (chdir(operands[1]) != 0) {
        tell_user("not recording: cannot enter '%s': %s", operands[1], g_strerror(errno));
        return EXIT_FAILED;
    }
    /* It outlives a kill of the program's group. It has inherited a mask that blocks all else. */
    setsid();
    signal(SIGCHLD, SIG_DFL);

    struct watch watch = {.job = job_identify(environ), .program = operands[2]};
    pid_t caller = (pid_t)strtol(operands[0], nullptr, 10);
    watch.header.program_pid = (uint32_t)ancestry_find_root(caller, &watch.job);
    watch_locate(&watch, &settings);
    g_autoptr(GError) error = nullptr;
    if (!answer_with_open_launch(&watch) && watch_begin(&watch, &settings, &error)) {
        move_earlier_run_aside(&watch);
        answer(watch.seat.folder);
        release_inherited_descriptors();
        watch_to_the_end(&watch);
    }
    if (error)
        tell_user("not recording: %s", error->message);
    watch_clear(&watch);
    return error ? EXIT_FAILED : EXIT_DONE;
}

COMMAND(watch, .operands = "PID DIRECTORY PROGRAM",
        .summary = "Watch a program that records without `weft run`; its library starts this",
        .example = "  LD_PRELOAD=libweft.so ./app", .main = watch_main);

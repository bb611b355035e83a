#include "libruntime/helper.h"

#include "libruntime/objects.h"
#include "libruntime/recorder.h"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char **environment;
static char directory[PATH_MAX], command[PATH_MAX];

static void find_command(void)
{
    struct loaded_object self;
    char library[PATH_MAX];
    if (object_containing((uintptr_t)find_command, &self) && realpath(self.name, library))
        snprintf(command, sizeof command, "%.*s/../bin/weft",
                 (int)(strrchr(library, '/') - library), library);
}

void helper_prepare(void)
{
    size_t count = 0, kept = 0;
    while (environ && environ[count])
        count++;
    environment = calloc(count + 1, sizeof *environment);
    for (size_t i = 0; environment && i < count; i++)
        if (strncmp(environ[i], "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            environment[kept++] = strdup(environ[i]);
    if (!getcwd(directory, sizeof directory))
        *directory = '\0';
    find_command();
}

struct request {
    char *const *arguments;
    posix_spawn_file_actions_t actions;
    int failure;
};

static int spawn_and_exit(void *data)
{
    struct request *request = data;
    request->failure =
        posix_spawn(nullptr, command, &request->actions, nullptr, request->arguments, environment);
    return 0;
}

/* The process in between ends without a signal, so neither the program's SIGCHLD handler nor its
 * wait() learns of it. */
static int spawn_orphan(char *const *arguments, int output)
{
    static alignas(16) char stack[64 * 1024];
    struct request request = {.arguments = arguments};
    posix_spawn_file_actions_init(&request.actions);
    posix_spawn_file_actions_adddup2(&request.actions, output, STDOUT_FILENO);
    pid_t between = clone(spawn_and_exit, stack + sizeof stack, CLONE_VM | CLONE_VFORK, &request);
    if (between < 0)
        request.failure = errno;
    else
        waitpid(between, nullptr, __WCLONE);
    posix_spawn_file_actions_destroy(&request.actions);
    return request.failure;
}

bool helper_start(char launch_folder[PATH_MAX])
{
    char pid[16];
    snprintf(pid, sizeof pid, "%d", getpid());
    char *arguments[] = {command, "watch", "--", pid, directory, program_invocation_name, nullptr};
    int answer[2];
    int failure = pipe2(answer, O_CLOEXEC) == 0 ? 0 : errno;
    ssize_t size = 0;
    if (!failure) {
        failure = spawn_orphan(arguments, answer[1]);
        close(answer[1]);
        /* The helper's one write, with the ending zero, is atomic. */
        size = failure ? 0 : read(answer[0], launch_folder, PATH_MAX);
        close(answer[0]);
    }
    if (failure)
        recorder_warn("not recording: cannot start %s: %s", command, strerror(failure));
    return size > 1 && !launch_folder[size - 1];
}

/* usage: unruly DEED [COMMAND]
 * Numbers its steps in the trace, and halfway does something that tracers dislike. */
#include "facts.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weft.h>

enum {
    STEPS = 20000,
    FILES = 300
};

static volatile sig_atomic_t children_ended;

static void count_child(int signal)
{
    children_ended++;
}

static void take_steps(int first)
{
    for (int step = first; step < first + STEPS; step++)
        weft_value("step", step);
}

/* Its own files take every low descriptor, standard error too, and must stay empty. */
static void close_all(void)
{
    for (int descriptor = STDERR_FILENO; descriptor < 1024; descriptor++)
        close(descriptor);
    for (int i = 0; i < FILES; i++)
        if (open("data", O_WRONLY | O_CREAT | O_APPEND, 0666) < 0)
            exit(1);
    if (chdir("/") != 0)
        exit(1);
}

static void use_up_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){FILES + STDERR_FILENO + 1, 1024});
    for (int descriptor = STDERR_FILENO + 1; descriptor < 1024; descriptor++)
        close(descriptor);
    int count = 0;
    while (dup(STDOUT_FILENO) >= 0)
        count++;
    fact("descriptors", count);
}

static void fork_worker(void)
{
    pid_t child = fork();
    if (child == 0) {
        take_steps(-STEPS);
        exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    fact("child", status);
}

static int count_handlers(void)
{
    int count = 0;
    struct sigaction action;
    for (int signal = 1; signal < SIGRTMIN; signal++)
        count += sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL;
    return count;
}

int main(int argc, char **argv)
{
    const char *deed = argv[1];
    signal(SIGCHLD, count_child);
    take_steps(1);
    fact("children", children_ended + (waitpid(-1, NULL, WNOHANG) >= 0));
    fact("handlers", count_handlers());
    fact("descriptor", dup(STDOUT_FILENO));
    if (strcmp(deed, "close") == 0)
        close_all();
    if (strcmp(deed, "exhaust") == 0)
        use_up_descriptors();
    if (strcmp(deed, "fork") == 0)
        fork_worker();
    if (strcmp(deed, "spawn") == 0)
        fact("child", system(argv[2]));
    for (int part = 1; part < 4; part++)
        take_steps(part * STEPS + 1);
    fact("steps", 4 * STEPS);
    return 0;
}

#include "libruntime/launcher/supervisor.h"

#include "libtrace/support/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Slurm signals the processes of a job one after the other. */
#define WITNESS_PATIENCE_NS 30000000

/* The file that weft opens next must not become its standard error. */
static void fill_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR | O_CLOEXEC);
}

void supervisor_begin(struct supervisor *supervisor)
{
    sigset_t all;
    sigfillset(&all);
    *supervisor = (struct supervisor){.line = -1};
    sigprocmask(SIG_BLOCK, &all, &supervisor->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &supervisor->on_child);
    fill_closed_streams();
}

static sigset_t only(int signal)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

void supervisor_restore(const struct supervisor *supervisor)
{
    /* Those that weft's own failed writes have raised. */
    sigset_t own = only(SIGPIPE);
    sigaddset(&own, SIGXFSZ);
    while (sigtimedwait(&own, nullptr, &(struct timespec){}) > 0) {
    }
    sigaction(SIGCHLD, &supervisor->on_child, nullptr);
    sigprocmask(SIG_SETMASK, &supervisor->mask, nullptr);
}

pid_t fork_dependent(void)
{
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL), getppid() != parent))
        raise(SIGKILL);
    return child;
}

void release_inherited_descriptors(void)
{
    g_autoptr(GPtrArray) paths = folder_list("/proc/self/fd", "*");
    for (unsigned i = 0; i < paths->len; i++) {
        int descriptor = (int)strtol(basename(paths->pdata[i]), nullptr, 10);
        if (descriptor != STDERR_FILENO && fcntl(descriptor, F_GETFD) == 0)
            close(descriptor);
    }
    fill_closed_streams();
}

/* A signal for every process called weft must not pass for one to the program. */
static void change_name(const char *name)
{
    g_autofree char *command_line = nullptr;
    size_t size;
    prctl(PR_SET_NAME, name);
    if (g_file_get_contents("/proc/self/cmdline", &command_line, &size, nullptr) && size)
        *stpncpy(program_invocation_name, name, size - 1) = '\0';
}

/* Nothing in a signal says whether it went to this process or to its whole group, as from a
 * terminal or mpirun. Then the program has it already, and so has the witness. */
static G_GNUC_NORETURN void be_witness(int line, void *(*chore)(void *), void *context)
{
    change_name("signal-witness");
    pthread_t thread;
    pthread_create(&thread, nullptr, chore, context);
    for (int signal; read(line, &signal, sizeof signal) == sizeof signal;) {
        sigset_t asked = only(signal);
        int seen;
        do
            seen = sigtimedwait(&asked, nullptr, &(struct timespec){0, WITNESS_PATIENCE_NS});
        while (seen < 0 && errno == EINTR);
        if (write(line, &seen, sizeof seen) != sizeof seen)
            break;
    }
    _exit(0);
}

static void start_witness(struct supervisor *supervisor, void *(*chore)(void *), void *context)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    supervisor->witness = fork_dependent();
    if (supervisor->witness == 0)
        be_witness(ends[1], chore, context);
    close(ends[1]);
    supervisor->line = ends[0];
}

static bool program_has_signal(const struct supervisor *supervisor, int signal)
{
    int seen;
    return send(supervisor->line, &signal, sizeof signal, MSG_NOSIGNAL) == sizeof signal &&
           read(supervisor->line, &seen, sizeof seen) == sizeof seen && seen == signal &&
           getpgid(supervisor->program) == getpgrp();
}

static bool is_stopped(pid_t child)
{
    siginfo_t state = {};
    return waitid(P_PID, (id_t)child, &state, WSTOPPED | WNOHANG | WNOWAIT) == 0 && state.si_pid;
}

static void pass_on(const struct supervisor *supervisor, const siginfo_t *signal)
{
    bool is_sent = signal->si_code <= 0;
    if (is_sent && signal->si_pid == getpid())
        return;
    /* The witness may have been stopped with the group. It answers once it runs again. */
    if (signal->si_signo == SIGCONT && supervisor->witness > 0 && is_stopped(supervisor->witness)) {
        kill(supervisor->witness, SIGCONT);
        program_has_signal(supervisor, SIGCONT);
    } else if (program_has_signal(supervisor, signal->si_signo) ||
               (is_sent && signal->si_pid == supervisor->program)) {
        return;
    }
    if (signal->si_code == SI_QUEUE)
        sigqueue(supervisor->program, signal->si_signo, signal->si_value);
    else
        kill(supervisor->program, signal->si_signo);
}

static void take_default_action(int signal)
{
    sigset_t set = only(signal);
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, nullptr);
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &set, nullptr);
    sigprocmask(SIG_BLOCK, &set, nullptr);
}

int supervisor_wait(struct supervisor *supervisor, void *(*chore)(void *), void (*forewarn)(void *),
                    void *context)
{
    start_witness(supervisor, chore, context);
    sigset_t all;
    sigfillset(&all);
    int status = 0, stop_request = 0;
    for (siginfo_t signal; waitpid(supervisor->program, &status, WNOHANG) == 0;) {
        /* The shell waits for this process to stop. But one who stops the program alone, as a
         * debugger does, would never wake this process again. */
        if (stop_request && is_stopped(supervisor->program)) {
            take_default_action(stop_request);
            stop_request = 0;
        }
        if (sigwaitinfo(&all, &signal) < 0 || (signal.si_signo == SIGCHLD && signal.si_code > 0))
            continue;
        if (signal.si_signo == SIGCONT || signal.si_signo == SIGTERM)
            forewarn(context);
        pass_on(supervisor, &signal);
        if (signal.si_signo == SIGTSTP || signal.si_signo == SIGTTIN || signal.si_signo == SIGTTOU)
            stop_request = signal.si_signo;
        else if (signal.si_signo == SIGCONT)
            stop_request = 0;
    }
    if (supervisor->witness > 0)
        kill(supervisor->witness, SIGKILL);
    return status;
}

void supervisor_reap(struct supervisor *supervisor)
{
    if (supervisor->witness > 0)
        waitpid(supervisor->witness, nullptr, 0);
    supervisor->witness = 0;
}

int supervisor_end_like(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    /* The core file is the program's. */
    prctl(PR_SET_DUMPABLE, 0);
    take_default_action(WTERMSIG(wait_status));
    return 128 + WTERMSIG(wait_status);
}

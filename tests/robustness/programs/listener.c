/* Prints the number of each signal that it gets, until SIGUSR2. Real-time signals queue up, so
 * one that is delivered twice shows twice. */
#include "facts.h"

#include <signal.h>
#include <unistd.h>

int main(void)
{
    sigset_t wanted;
    sigemptyset(&wanted);
    const int signals[] = {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGRTMIN};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        sigaddset(&wanted, signals[i]);
    sigprocmask(SIG_BLOCK, &wanted, NULL);
#pragma omp parallel
    nap(1);
    fact("pid", getpid());
    for (int signal = 0; signal != SIGUSR2;)
        if ((signal = sigwaitinfo(&wanted, NULL)) > 0)
            fact("signal", signal);
    return 0;
}

/* Guards a slow path of the recorder, one that takes a lock or makes system calls. */
#pragma once

#include "libtrace/support/keep_errno.h"

#include <pthread.h>
#include <signal.h>

struct shield {
    sigset_t signals;
    int cancel_state;
};

static inline struct shield shield_raise(void)
{
    struct shield shield;
    sigset_t all;
    sigfillset(&all);
    /* A handler that calls exit() would wait for the lock that its own thread holds. */
    pthread_sigmask(SIG_BLOCK, &all, &shield.signals);
    /* A write is a cancellation point, and the call that the program made may be none. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield.cancel_state);
    return shield;
}

static inline void shield_lower(const struct shield *shield)
{
    pthread_setcancelstate(shield->cancel_state, nullptr);
    pthread_sigmask(SIG_SETMASK, &shield->signals, nullptr);
}

/* Holds until the enclosing block is left, and keeps errno. */
#define SHIELD  \
    KEEP_ERRNO; \
    __attribute__((cleanup(shield_lower), unused)) const struct shield shield = shield_raise()

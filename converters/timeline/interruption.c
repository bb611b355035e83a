#include "converters/timeline/interruption.h"

#include <signal.h>
#include <unistd.h>

/* One for each of Paraver's views, and one for the breakdown's postponed changes. */
static const struct draft *_Atomic watched[4];

static void remove_drafts(int number)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        const struct draft *draft = watched[i];
        if (draft && unlink(draft->path) == 0)
            rmdir(draft->folder);
    }
    (void)raise(number);
}

static void replace(const struct draft *old, const struct draft *new)
{
    for (size_t i = 0; i < G_N_ELEMENTS(watched); i++) {
        if (watched[i] == old) {
            watched[i] = new;
            return;
        }
    }
}

void interruption_watch(const struct draft *draft)
{
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
    replace(nullptr, draft);
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct sigaction action;
        if (sigaction(endings[i], nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(endings[i],
                      &(struct sigaction){.sa_handler = remove_drafts, .sa_flags = SA_RESETHAND},
                      nullptr);
    }
}

void interruption_forget(const struct draft *draft)
{
    replace(draft, nullptr);
}

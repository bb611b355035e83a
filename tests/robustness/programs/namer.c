/* Gives each value a new name until a timer's handler exits, often in the midst of weft's work. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <weft.h>

static void exit_in_handler(int signal)
{
    exit(7); /* NOLINT(bugprone-signal-handler): programs do this, so weft must stand it */
}

int main(void)
{
    signal(SIGALRM, exit_in_handler);
    for (char name[] = "aaaaaaaa";;) {
        weft_value(name, 1);
        if (strcmp(name, "aaaaaaaa") == 0)
            ualarm(100, 0);
        for (char *letter = name; ++*letter > 'z'; letter++)
            *letter = 'a';
    }
}

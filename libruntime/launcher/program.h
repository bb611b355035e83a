/* The program that `weft run` is to start, and the environment that makes it record. */
#pragma once

#include "libruntime/settings.h"
#include "libtrace/support/failure.h"

/* The file that execvp() would run, or nullptr with errno set as execvp() would. */
char *program_find(const char *name);

/* Fails for a program that cannot load the recording library. */
MUST_CHECK bool program_check(const char *path, GError **error);

/* The recording library of this installation. */
char *program_find_library(const struct settings *settings, GError **error);

/* Changes this process's environment, for the program to inherit. */
void program_preload(const char *library);

/* Runs the program in place of this process. If that fails, exits as a shell would. */
G_GNUC_NORETURN void program_execute(char *const *arguments);
/* Tells the user that errno keeps the program from starting. Returns a shell's exit status. */
int program_failed(const char *name);

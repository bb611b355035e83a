#pragma once

#include "converters/command.h"

/* Parses an option's list, such as "thread,cpu", into a bit for each of the null-terminated names.
 * No list gives `usual`. Exits with EXIT_USAGE, and the valid names, at any other word. */
unsigned choices_parse(const struct command *command, const char *option, const char *list,
                       const char *const *names, unsigned usual);

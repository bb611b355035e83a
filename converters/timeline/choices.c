#include "converters/timeline/choices.h"

#include <stdlib.h>

unsigned choices_parse(const struct command *command, const char *option, const char *list,
                       const char *const *names, unsigned usual)
{
    if (!list)
        return usual;
    unsigned chosen = 0;
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    for (char **word = words; *word; word++) {
        unsigned index = 0;
        while (names[index] && !g_str_equal(names[index], *word))
            index++;
        if (!names[index]) {
            g_autofree char *valid = g_strjoinv(", ", (char **)names);
            exit(command_misused(command, "%s has no '%s'; choose from %s", option, *word, valid));
        }
        chosen |= 1u << index;
    }
    return chosen;
}

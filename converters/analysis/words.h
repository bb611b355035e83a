/* Numbers and places as people read them. Each result is a short string held by value. */
#pragma once

#include <jansson.h>

struct words {
    char text[256];
};

struct words say_time(double nanoseconds);
struct words say_bytes(double bytes);
/* Of a row with a name, a file and a line: "MPI_Wait at solver.c:12". It has no control character.
 */
struct words say_place(const json_t *row);

/* At most that many characters, ending in "..." if some were dropped. The caller frees it. */
char *shorten(const char *text, long most);

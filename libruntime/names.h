/* Numbers the program's strings, and defines each in the journal once. */
#pragma once

#include <stdint.h>

/* A longer name is cut. */
#define NAME_LENGTH_LIMIT 1024

/* Equal texts nearly always get equal numbers; the sealer unifies the rest. Never 0. */
uint32_t name_of(const char *text);

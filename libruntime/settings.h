/* The options of `weft run`. The launcher checks them and hands them to the recording library as
 * environment variables, which users can also set themselves. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Events that can be left out together. */
enum event_group {
    GROUP_MPI = 1 << 0,
    GROUP_TEAMS = 1 << 1,
    GROUP_TASKS = 1 << 2,
    GROUP_WORKSHARING = 1 << 3,
    GROUP_CHUNKS = 1 << 4,
    GROUP_LOCKS = 1 << 5,
    GROUP_DEVICES = 1 << 6,
    GROUP_USER = 1 << 7,
    GROUP_OPENMP =
        GROUP_TEAMS | GROUP_TASKS | GROUP_WORKSHARING | GROUP_CHUNKS | GROUP_LOCKS | GROUP_DEVICES,
    GROUP_ALL = GROUP_MPI | GROUP_OPENMP | GROUP_USER,
};

struct settings {
    const char *output, *scratch;
    uint64_t excluded; /* event groups */
    uint64_t start_paused;
    uint64_t runtime_detail;
    uint64_t system_clock;
    uint64_t callers;
    uint64_t max_size;
};

struct choice {
    const char *word;
    uint64_t value;
};

enum setting_type {
    SETTING_PATH,
    SETTING_SWITCH,  /* an option without a value */
    SETTING_CHOICE,  /* one word */
    SETTING_CHOICES, /* words parted by commas */
    SETTING_COUNT,
    SETTING_SIZE,
};

struct setting {
    const char *option;
    char letter;
    const char *variable, *operand, *help;
    enum setting_type type;
    size_t offset; /* in struct settings */
    const struct choice *choices;
    uint64_t most;
};

/* Ends with an empty row. */
extern const struct setting setting_table[];

#define SETTING_MESSAGE_SIZE 512

/* On a bad value both return false and describe the valid ones. `text` must outlive `settings`. */
bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   char message[SETTING_MESSAGE_SIZE]);
bool settings_from_environment(struct settings *settings, char message[SETTING_MESSAGE_SIZE]);

#pragma GCC visibility pop

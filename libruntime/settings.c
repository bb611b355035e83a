#include "libruntime/settings.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct choice switches[] = {{"yes", 1}, {"no", 0},   {"on", 1},
                                         {"off", 0}, {"true", 1}, {"false", 0},
                                         {"1", 1},   {"0", 0},    {0}};
static const struct choice groups[] = {{"mpi", GROUP_MPI},
                                       {"openmp", GROUP_OPENMP},
                                       {"tasks", GROUP_TASKS},
                                       {"worksharing", GROUP_WORKSHARING | GROUP_CHUNKS},
                                       {"chunks", GROUP_CHUNKS},
                                       {"locks", GROUP_LOCKS},
                                       {"devices", GROUP_DEVICES},
                                       {"user", GROUP_USER},
                                       {0}};
static const struct choice details[] = {{"normal", 0}, {"runtime", 1}, {0}};
static const struct choice clocks[] = {{"auto", 0}, {"system", 1}, {0}};

#define FIELD(name) offsetof(struct settings, name)

const struct setting setting_table[] = {
    {"output", 'o', "WEFT_OUTPUT", "DIR",
     "Write the trace into DIR, not into a new PROGRAM-trace-ID", SETTING_PATH, FIELD(output),
     nullptr, 0},
    {"scratch", 0, "WEFT_SCRATCH", "DIR", "Keep the journals in DIR, on a disk of the node",
     SETTING_PATH, FIELD(scratch), nullptr, 0},
    {"exclude", 'x', "WEFT_EXCLUDE", "GROUP,...", "Leave out these events", SETTING_CHOICES,
     FIELD(excluded), groups, 0},
    {"paused", 0, "WEFT_PAUSED", nullptr, "Record nothing until the program resumes recording",
     SETTING_SWITCH, FIELD(start_paused), switches, 0},
    {"detail", 0, "WEFT_DETAIL", "LEVEL", "How far to look into LLVM's OpenMP runtime",
     SETTING_CHOICE, FIELD(runtime_detail), details, 0},
    {"callers", 0, "WEFT_CALLERS", "N", "Record N callers above each MPI call site", SETTING_COUNT,
     FIELD(callers), nullptr, 32},
    {"clock", 0, "WEFT_CLOCK", "CLOCK",
     "Read the CPU's counter where it is sound, or always the system's clock", SETTING_CHOICE,
     FIELD(system_clock), clocks, 0},
    {"max-size", 0, "WEFT_MAX_SIZE", "SIZE", "Stop recording when a rank's journal reaches SIZE",
     SETTING_SIZE, FIELD(max_size), nullptr, 0},
    {0},
};

static bool parse_words(const struct setting *setting, const char *text, uint64_t *value)
{
    const char *separators = setting->type == SETTING_CHOICES ? ", \t\r\n" : " \t\r\n";
    unsigned words = 0;
    for (*value = 0; *(text += strspn(text, separators)); words++) {
        size_t length = strcspn(text, separators);
        const struct choice *choice = setting->choices;
        while (choice->word &&
               (strlen(choice->word) != length || strncasecmp(choice->word, text, length) != 0))
            choice++;
        if (!choice->word)
            return false;
        *value |= choice->value;
        text += length;
    }
    return words == 1 || setting->type == SETTING_CHOICES;
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\r\n")];
}

static bool parse_count(const struct setting *setting, const char *text, uint64_t *value)
{
    char *end;
    *value = strtoull(text, &end, 10);
    return end != text && is_blank(end) && *value <= setting->most;
}

static bool parse_size(const char *text, uint64_t *value)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper(*end)) : nullptr;
    if (unit) {
        size *= (double)(UINT64_C(1024) << 10 * (unit - units));
        end += toupper(end[1]) == 'I' ? 2 : 1;
    }
    end += toupper(*end) == 'B';
    if (!is_blank(end) || !(size >= 1024 * 1024 && size < 1e18))
        return false;
    *value = (uint64_t)size;
    return true;
}

static void describe_valid(const struct setting *setting, const char *text,
                           char message[SETTING_MESSAGE_SIZE])
{
    int used = snprintf(message, SETTING_MESSAGE_SIZE, "'%.100s' is no value for --%s (%s); use ",
                        text, setting->option, setting->variable);
    if (setting->type == SETTING_COUNT)
        snprintf(message + used, SETTING_MESSAGE_SIZE - used, "0 to %u", (unsigned)setting->most);
    if (setting->type == SETTING_SIZE)
        snprintf(message + used, SETTING_MESSAGE_SIZE - used, "at least 1M, such as 500M or 2G");
    if (setting->type == SETTING_PATH)
        snprintf(message + used, SETTING_MESSAGE_SIZE - used, "a directory's name");
    for (const struct choice *choice = setting->choices; choice && choice->word; choice++)
        used += snprintf(message + used, SETTING_MESSAGE_SIZE - used, "%s%s",
                         choice == setting->choices ? ""
                         : choice[1].word           ? ", "
                                                    : " or ",
                         choice->word);
}

bool setting_parse(const struct setting *setting, const char *text, struct settings *settings,
                   char message[SETTING_MESSAGE_SIZE])
{
    void *field = (char *)settings + setting->offset;
    bool valid;
    switch (setting->type) {
    case SETTING_PATH:
        *(const char **)field = text;
        valid = *text;
        break;
    case SETTING_COUNT:
        valid = parse_count(setting, text, field);
        break;
    case SETTING_SIZE:
        valid = parse_size(text, field);
        break;
    default:
        valid = parse_words(setting, text, field);
    }
    if (!valid)
        describe_valid(setting, text, message);
    return valid;
}

bool settings_from_environment(struct settings *settings, char message[SETTING_MESSAGE_SIZE])
{
    *settings = (struct settings){};
    for (const struct setting *setting = setting_table; setting->option; setting++) {
        const char *text = getenv(setting->variable);
        if (text && *text && !setting_parse(setting, text, settings, message))
            return false;
    }
    return true;
}

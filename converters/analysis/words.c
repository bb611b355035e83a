#include "converters/analysis/words.h"

#include "converters/analysis/analysis.h"

#define LONGEST_NAME 44
#define LONGEST_FILE 32

static struct words scaled(double value, double base, const char *const *units)
{
    struct words words;
    const char *const *unit = units;
    for (; value >= base - 0.5 && unit[1]; unit++)
        value /= base;
    int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    g_snprintf(words.text, sizeof words.text, "%.*f %s", decimals, value, *unit);
    return words;
}

struct words say_time(double nanoseconds)
{
    return scaled(nanoseconds, 1000, (const char *const[]){"ns", "us", "ms", "s", nullptr});
}

struct words say_bytes(double bytes)
{
    return scaled(bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", nullptr});
}

struct words say_place(const json_t *row)
{
    g_autofree char *name = g_strdup(get_text(row, "name"));
    const char *file = get_text(row, "file"), *slash = strrchr(file, '/');
    double line = get_number(row, "line");
    bool is_offset = strstr(file, "+0x");
    char *own_place = line > 0 || is_offset ? strstr(name, " @") : nullptr;
    if (own_place)
        *own_place = '\0';
    g_autofree char *brief = shorten(*name ? name : "code outside any region", LONGEST_NAME);
    g_autofree char *base = shorten(slash ? slash + 1 : file, LONGEST_FILE);
    g_autofree char *function = shorten(get_text(row, "function"), LONGEST_NAME);
    g_autofree char *whole = line > 0     ? g_strdup_printf("%s at %s:%.0f", brief, base, line)
                             : !is_offset ? g_strdup(brief)
                             : *function  ? g_strdup_printf("%s in %s at %s", brief, function, base)
                                          : g_strdup_printf("%s at %s", brief, base);
    struct words words;
    const char *valid_end;
    g_strlcpy(words.text, plain_line(whole), sizeof words.text);
    g_utf8_validate(words.text, -1, &valid_end);
    words.text[valid_end - words.text] = '\0';
    return words;
}

char *shorten(const char *text, long most)
{
    if (g_utf8_strlen(text, -1) <= most)
        return g_strdup(text);
    g_autofree char *start = g_utf8_substring(text, 0, most - 3);
    return g_strconcat(start, "...", nullptr);
}

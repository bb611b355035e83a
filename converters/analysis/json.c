/* Small helpers for writing and reading the report's JSON. */
#include "converters/analysis/analysis.h"

json_t *section(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void put_integer(json_t *object, const char *key, uint64_t value)
{
    json_object_set_new(object, key, json_integer((json_int_t)MIN(value, INT64_MAX)));
}

double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

void put_ratio(json_t *object, const char *key, double part, double whole)
{
    json_object_set_new(object, key, json_real(ratio(part, whole)));
}

json_t *place_of(const struct region *region)
{
    static const struct region none = {.name = "", .file = "", .function = ""};
    region = region ? region : &none;
    return json_pack("{ss ss sI ss}", "name", region->name, "file", region->file, "line",
                     (json_int_t)region->line, "function", region->function);
}

static int by_descending_key(const void *left, const void *right, void *key)
{
    json_int_t a = json_integer_value(json_object_get(*(json_t *const *)left, key));
    json_int_t b = json_integer_value(json_object_get(*(json_t *const *)right, key));
    return (a < b) - (a > b);
}

void sort_rows(json_t *rows, const char *key)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(rows); i++)
        g_ptr_array_add(sorted, json_incref(json_array_get(rows, i)));
    g_ptr_array_sort_with_data(sorted, by_descending_key, (char *)key);
    for (unsigned i = 0; i < sorted->len; i++)
        json_array_set_new(rows, i, sorted->pdata[i]);
}

json_t *get(const json_t *object, const char *path)
{
    size_t length = strcspn(path, ".");
    json_t *member = json_object_getn(object, path, length);
    return member && path[length] ? get(member, path + length + 1) : member;
}

double get_number(const json_t *object, const char *path)
{
    return json_number_value(get(object, path));
}

const char *get_text(const json_t *object, const char *path)
{
    const char *text = json_string_value(get(object, path));
    return text ? text : "";
}

void print_json(FILE *stream, const json_t *value)
{
    json_dumpf(value, stream, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', stream);
}

/* The report as one page: the template, its style and scripts, and the report as data. */
#include "converters/analysis/words.h"
#include "converters/report/report.h"
#include "converters/timeline/output_mark.h"

#include <stdlib.h>

#define MOST_DATA_BYTES 9500000
#define MOST_ROWS 4096
#define LONGEST_TEXT 400

static const unsigned char page_body[] = {
#embed "page/body.html" suffix(, 0)
};
static const unsigned char page_style[] = {
#embed "page/style.css" suffix(, 0)
};
static const unsigned char page_summary_script[] = {
#embed "page/summary.js" suffix(, 0)
};
static const unsigned char page_timeline_script[] = {
#embed "page/timeline.js" suffix(, 0)
};

/* Drops the later rows of each table, and the ends of long texts. */
static void trim(json_t *value, size_t most_rows)
{
    const char *key;
    size_t index;
    json_t *member;
    if (json_is_string(value) && json_string_length(value) > LONGEST_TEXT) {
        g_autofree char *brief = shorten(json_string_value(value), LONGEST_TEXT);
        json_string_set(value, brief);
    }
    json_object_foreach (value, key, member) {
        bool is_table = json_is_object(json_array_get(member, 0)) && strcmp(key, "rows") != 0;
        while (is_table && json_array_size(member) > most_rows)
            json_array_remove(member, json_array_size(member) - 1);
        trim(member, most_rows);
    }
    json_array_foreach (value, index, member) {
        if (json_is_number(member))
            break;
        trim(member, most_rows);
    }
}

/* Four numbers for each cell take a third of the room. */
static void flatten_matrix(json_t *matrix)
{
    static const char *const keys[] = {"sender", "receiver", "messages", "bytes"};
    json_t *numbers = json_array(), *cell;
    size_t index;
    json_array_foreach (get(matrix, "cells"), index, cell) {
        for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
            json_array_append(numbers, get(cell, keys[i]));
    }
    json_object_set_new(matrix, "cells", numbers);
}

/* JSON with no "<" in it cannot end its script element, whatever the names hold. */
static GString *as_script_data(const json_t *report)
{
    char *text = json_dumps(report, JSON_COMPACT | JSON_REAL_PRECISION(6));
    GString *data = g_string_new(nullptr);
    for (const char *at = text; at && *at; at++) {
        if (*at == '<')
            g_string_append(data, "\\u003c");
        else
            g_string_append_c(data, *at);
    }
    free(text);
    return data;
}

void print_page(FILE *stream, json_t *report)
{
    flatten_matrix(get(report, "matrix"));
    g_autoptr(GString) data = nullptr;
    for (size_t rows = MOST_ROWS; rows && (!data || data->len > MOST_DATA_BYTES); rows /= 2) {
        if (data)
            g_string_free(data, true);
        trim(report, rows);
        data = as_script_data(report);
    }
    fprintf(stream,
            "<!DOCTYPE html>\n<!-- " OUTPUT_MARK " -->\n<html lang=\"en\">\n<head>\n"
            "<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
            "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
            "<title>weft report</title>\n<style>\n%s</style>\n</head>\n<body>\n%s"
            "<script id=\"data\" type=\"application/json\">%s</script>\n"
            "<script>\n%s</script>\n<script>\n%s</script>\n</body>\n</html>\n",
            page_style, page_body, data->str, page_summary_script, page_timeline_script);
}

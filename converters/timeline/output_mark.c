#include "converters/timeline/output_mark.h"

#include <glib.h>
#include <string.h>
#include <zlib.h>

bool output_has_mark(const char *path, const char *mark)
{
    gzFile file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? gzopen(path, "re") : nullptr;
    if (!file)
        return false;
    char start[1024];
    int size = gzread(file, start, sizeof start);
    gzclose(file);
    return size > 0 && memmem(start, (size_t)size, mark, strlen(mark));
}

bool output_is_wefts(const char *path)
{
    g_autoptr(GRegex) companion = g_regex_new("\\.(prv|prv\\.gz|row)$", G_REGEX_RAW, 0, nullptr);
    g_autofree char *marked = g_regex_replace_literal(companion, path, -1, 0, ".pcf", 0, nullptr);
    return output_has_mark(marked, OUTPUT_MARK);
}

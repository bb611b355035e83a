/* The names, places and execution modes of kernels, and the places of target constructs. */
#include "libtrace/seal/device/state.h"

void seal_source(struct seal_thread *thread, const struct record_source *record)
{
    g_autofree char *text = g_strndup(RECORD_TAIL(record), record->tail_size);
    g_autoptr(GMatchInfo) match = nullptr;
    g_autoptr(GRegex) pattern =
        g_regex_new("^;(.*);([^;]*);(\\d+);\\d+;;$", G_REGEX_RAW | G_REGEX_DOTALL, 0, nullptr);
    if (!g_regex_match(pattern, text, 0, &match))
        return;
    g_autofree char *line = g_match_info_fetch(match, 3);
    seal_set_place(thread->sealer, record->site,
                   (struct place){g_match_info_fetch(match, 2), g_match_info_fetch(match, 1),
                                  (uint32_t)g_ascii_strtoull(line, nullptr, 10)});
}

void seal_kernel(struct seal_thread *thread, const struct record_kernel *record)
{
    struct id_map *symbols = &thread->sealer->device->kernel_symbols;
    if (!id_map_get(symbols, record->kernel))
        id_map_put(symbols, record->kernel, g_strndup(RECORD_TAIL(record), record->tail_size));
}

void seal_kernel_mode(struct seal_thread *thread, const struct record_kernel_mode *record)
{
    if (record->mode <= MODE_GENERIC_SPMD)
        g_hash_table_insert(device_with_number(thread->sealer, record->device)->modes,
                            g_strndup(RECORD_TAIL(record), record->tail_size),
                            GUINT_TO_POINTER(record->mode));
}

enum kernel_mode kernel_mode_on(struct sealer *sealer, struct device *device, site_id kernel)
{
    if (device->is_host)
        return MODE_HOST;
    unsigned cached = GPOINTER_TO_UINT(id_map_get(&device->kernels, kernel));
    if (cached)
        return cached - 1;
    const char *symbol = id_map_get(&sealer->device->kernel_symbols, kernel);
    unsigned mode = symbol ? GPOINTER_TO_UINT(g_hash_table_lookup(device->modes, symbol)) : 0;
    id_map_put(&device->kernels, kernel, GUINT_TO_POINTER(mode + 1));
    return mode;
}

/* The symbol, like __omp_offloading_fe00_a849_main_l6, tells function and line even without -g. */
static uint32_t define_kernel(struct sealer *sealer, const char *symbol, struct place place)
{
    g_autoptr(GMatchInfo) match = nullptr;
    g_autoptr(GRegex) pattern = g_regex_new(
        "^__omp_offloading_[0-9a-f]+_[0-9a-f]+_(.+)_l(\\d+)(_\\d+)?$", G_REGEX_RAW, 0, nullptr);
    if (!g_regex_match(pattern, symbol, 0, &match))
        return seal_define_region(sealer, symbol, symbol, OTF2_REGION_ROLE_FUNCTION,
                                  OTF2_PARADIGM_OPENMP, &place);

    g_autofree char *mangled = g_match_info_fetch(match, 1), *line = g_match_info_fetch(match, 2);
    g_autofree char *function = symbol_demangle(mangled), *file = g_path_get_basename(place.file);
    g_autofree char *name = place.line ? g_strdup_printf("%s @%s:%s", function, file, line)
                                       : g_strdup_printf("%s @line %s", function, line);
    place = (struct place){function, place.line ? place.file : "",
                           (uint32_t)g_ascii_strtoull(line, nullptr, 10)};
    return seal_define_region(sealer, name, symbol, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_OPENMP,
                              &place);
}

uint32_t kernel_region(struct sealer *sealer, site_id kernel, site_id construct)
{
    site_id site = kernel ? kernel : construct;
    uint32_t region = seal_cached_region(sealer, TAG_KERNEL, 0, site);
    if (LIKELY(region != DEF_NONE))
        return region;
    const char *symbol = id_map_get(&sealer->device->kernel_symbols, kernel);
    region = define_kernel(sealer, symbol ? symbol : "kernel", *seal_place(sealer, construct));
    seal_cache_region(sealer, TAG_KERNEL, 0, site, region);
    return region;
}

/* The archive's locations, and the records that every thread has. */
#include "libtrace/seal/openmp/openmp.h"
#include "libtrace/seal/replay.h"
#include "libtrace/support/number_list.h"

struct seal_thread *seal_add_location(struct sealer *sealer, uint32_t index,
                                      struct def_location definition)
{
    struct seal_thread *thread = g_new0(struct seal_thread, 1);
    definition.id = (uint64_t)index << 32 | sealer->rank;
    thread->sealer = sealer;
    thread->index = index;
    thread->location = definitions_add_location(sealer->definitions, definition);
    thread->stack = &thread->own_stack;
    if (!sealer->error)
        event_file_open(&thread->file, sealer->chunks,
                        archive_events_path(sealer->archive, definition.id));
    g_ptr_array_add(sealer->threads, thread);
    return thread;
}

RARE struct seal_thread *seal_thread_at(struct sealer *sealer, uint32_t index)
{
    struct seal_thread *thread = id_map_get(&sealer->replay->threads, index);
    if (thread)
        return thread;
    struct def_location definition = {.type = OTF2_LOCATION_TYPE_CPU_THREAD,
                                      .group = sealer->process};
    definition.name = index ? definitions_printf(sealer->definitions, "Pthread thread %u", index)
                            : definitions_intern(sealer->definitions, "Master thread");
    thread = seal_add_location(sealer, index, definition);
    thread->kind = index ? "pthread" : "main";
    id_map_put(&sealer->replay->threads, index, thread);
    return thread;
}

static void define_property(struct seal_thread *thread, const char *name, const char *value)
{
    struct definitions *definitions = thread->sealer->definitions;
    definitions_add_location_property(
        definitions,
        (struct def_location_property){definitions->locations.at[thread->location].id,
                                       definitions_intern(definitions, name),
                                       OTF2_TYPE_STRING,
                                       {.stringRef = definitions_intern(definitions, value)}});
}

void seal_close_location(struct seal_thread *thread)
{
    struct sealer *sealer = thread->sealer;
    if (!seal_is_open(thread))
        return;
    g_autoptr(GError) error = nullptr;
    uint64_t *count = &sealer->definitions->locations.at[thread->location].events;
    if (!event_file_close(&thread->file, count, &error) && !sealer->error)
        sealer->error = g_steal_pointer(&error);
    if (thread->kind)
        define_property(thread, PROPERTY_THREAD_KIND, thread->kind);
    if (thread->binding)
        define_property(thread, PROPERTY_BINDING, thread->binding);
}

void seal_thread_begin(struct seal_thread *thread, const struct record_thread_begin *record)
{
    const unsigned char *mask = RECORD_TAIL(record);
    g_autoptr(GArray) cpus = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t cpu = 0; cpu < 8u * record->tail_size; cpu++)
        if (mask[cpu / 8] >> cpu % 8 & 1)
            g_array_append_val(cpus, cpu);
    g_free(thread->binding);
    thread->binding = number_list_format(cpus);
}

RARE void seal_retire_thread(struct seal_thread *thread)
{
    if (thread->index != 0 && !openmp_is_busy(thread)) {
        seal_cut_regions(thread);
        seal_close_location(thread);
    }
}

void seal_thread_exit(struct seal_thread *thread, const struct record_thread_exit *record)
{
    if (thread->lane)
        thread->lane->thread = nullptr;
    thread->lane = nullptr;
    seal_end_turn(thread->sealer);
    seal_retire_thread(thread);
}

void seal_cpu(struct seal_thread *thread, const struct record_cpu *record)
{
    seal_parameter(thread, PARAMETER_CPU, record->cpu);
}

void seal_exit(struct seal_thread *thread, const struct record_exit *record)
{
    thread->sealer->has_exited = true;
    openmp_begin_shutdown(thread);
}

void seal_measurement(struct seal_thread *thread, const struct record_measurement *record)
{
    thread->sealer->is_paused = !record->on;
    thread->sealer->has_gaps = true;
    seal_limit_turn(thread);
    WRITE(thread, MeasurementOnOff, record->on ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
    if (record->on)
        openmp_show_teams(thread);
}

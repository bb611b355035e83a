/* usage: write_twice DIRECTORY SEED EVENTS
 * Writes the same random events as location 0 with libotf2 and as location 1 with event_file.h. */
#include "libtrace/archive/event_file.h"
#include "libtrace/archive/writer.h"

#include <stdlib.h>

#define NUMBERS_0
#define NUMBERS_1 , n[0]
#define NUMBERS_2 NUMBERS_1, n[1]
#define NUMBERS_3 NUMBERS_2, n[2]
#define NUMBERS_4 NUMBERS_3, n[3]
#define NUMBERS_5 NUMBERS_4, n[4]
#define NUMBERS_6 NUMBERS_5, n[5]

static OTF2_EvtWriter *theirs;
static OTF2_AttributeList *attributes;
static struct event_file ours;
static uint64_t now = 1;

/* Of every length, and often at the edge of one. */
static uint64_t random_number(void)
{
    int bits = g_random_int_range(0, 9) * 8;
    uint64_t mask = bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    return g_random_boolean() ? mask + (uint64_t)g_random_int_range(-1, 2)
                              : ((uint64_t)g_random_int() << 32 | g_random_int()) & mask;
}

static void attach_some(void)
{
#define AS_TYPE(id, name, type, description) OTF2_TYPE_##type,
    static const OTF2_Type types[] = {ATTRIBUTES(AS_TYPE)};
    for (enum attribute id = 0; id < ATTRIBUTE_COUNT; id++) {
        if (g_random_int_range(0, 20))
            continue;
        OTF2_AttributeValue value = {.uint64 = random_number()};
        OTF2_AttributeList_AddAttribute(attributes, id, types[id], value);
        event_file_attach(&ours, id, value.uint64);
    }
}

static void write_program(void)
{
    uint32_t words[100] = {}, count = (uint32_t)g_random_int_range(1, G_N_ELEMENTS(words));
    for (uint32_t i = 0; i < count; i++)
        words[i] = (uint32_t)random_number();
    OTF2_EvtWriter_ProgramBegin(theirs, attributes, now, words[0], count - 1, words + 1);
    event_file_begin_program(&ours, now, words, count);
}

static void write_metric(const uint64_t *n)
{
    OTF2_EvtWriter_Metric(theirs, attributes, now, n[0], 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
                          &(OTF2_MetricValue){.unsigned_int = n[1]});
    EVENT_FILE_PUT(&ours, Metric, now, n[0], 1, OTF2_TYPE_DOUBLE, n[1]);
}

static void write_named_task(const uint64_t *n)
{
    struct task_name implicit, child;
    task_name_implicit(&implicit, n[0], n[1]);
    task_name_child(&child, &implicit, n[2]);
    bool is_child = g_random_boolean();
    OTF2_EvtWriter_ThreadTaskSwitch(theirs, attributes, now, n[0], n[1], is_child ? n[2] : 0);
    event_file_put_task(&ours, now, TYPE_OF_ThreadTaskSwitch, is_child ? &child : &implicit);
}

#define AS_FUNCTION(name, type, count, letters)                         \
    static void write_##name(const uint64_t *n)                         \
    {                                                                   \
        OTF2_EvtWriter_##name(theirs, attributes, now NUMBERS_##count); \
        event_file_put_##name(&ours, now, n);                           \
    }
SCALAR_EVENTS(AS_FUNCTION)

int main(int argc, char **argv)
{
#define AS_ENTRY(name, ...) write_##name,
    static void (*const writers[])(const uint64_t *) = {write_metric, write_named_task,
                                                        SCALAR_EVENTS(AS_ENTRY)};
    struct archive_writer *archive = archive_create(argv[1], nullptr);
    theirs = archive_open_events(archive, 0, nullptr);
    attributes = OTF2_AttributeList_New();
    struct chunk_pool *chunks = chunk_pool_new();
    event_file_open(&ours, chunks, archive_events_path(archive, 1));
    g_random_set_seed((uint32_t)atoi(argv[2]));
    write_program();
    for (int left = atoi(argv[3]); left--; now += g_random_int() % 3) {
        uint64_t numbers[6];
        for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
            numbers[i] = random_number();
        attach_some();
        writers[g_random_int_range(0, G_N_ELEMENTS(writers))](numbers);
    }
    struct definitions *definitions = definitions_new();
    struct def_location location = {.group = DEF_NONE};
    bool done = archive_close_events(archive, theirs, &location.events, nullptr);
    definitions_add_location(definitions, location);
    location.id = 1;
    done &= event_file_close(&ours, &location.events, nullptr);
    chunk_pool_free(chunks);
    definitions_add_location(definitions, location);
    return !(done && archive_finish(archive, definitions, nullptr));
}

#include "libtrace/seal/sealer.h"

#include "libtrace/merge/merge.h"
#include "libtrace/seal/journal.h"
#include "libtrace/seal/replay.h"

#include <sys/wait.h>

/* Finished in this order, so that streams exist before the OpenMP groups are written. */
static const struct seal_part *const parts[] = {&mpi_seal_part, &device_seal_part,
                                                &openmp_seal_part};

#define EACH_PART(function, sealer)                  \
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) \
        if (parts[i]->function)                      \
    parts[i]->function(sealer)

RARE void seal_reject(struct sealer *sealer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!sealer->error)
        fail(&sealer->error, "%s: %s", sealer->journal->path, cause);
}

void seal_mark_cut(struct sealer *sealer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!sealer->cut)
        sealer->cut = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

/* No name comes twice, so none is looked up. There is one for each communicator. */
static void define_property(struct sealer *sealer, const char *name, OTF2_Type type,
                            OTF2_AttributeValue value)
{
    definitions_add_location_group_property(
        sealer->definitions,
        (struct def_location_group_property){
            sealer->process, definitions_add_string(sealer->definitions, (struct def_string){name}),
            type, value});
}

void seal_number_property(struct sealer *sealer, const char *name, uint64_t value)
{
    define_property(sealer, name, OTF2_TYPE_UINT64, (OTF2_AttributeValue){.uint64 = value});
}

void seal_text_property(struct sealer *sealer, const char *name, const char *value)
{
    define_property(
        sealer, name, OTF2_TYPE_STRING,
        (OTF2_AttributeValue){.stringRef = definitions_intern(sealer->definitions, value)});
}

void seal_argument(struct seal_thread *thread, const struct record_argument *record)
{
    g_byte_array_append(thread->sealer->arguments, RECORD_TAIL(record), record->tail_size);
}

void seal_record_cost(struct seal_thread *thread, const struct record_record_cost *record)
{
    thread->sealer->ticks_per_thousand_records = record->ticks_per_thousand;
}

static void define_vocabulary(struct definitions *definitions)
{
#define AS_ATTRIBUTE(id, name, type, description) {name, description, OTF2_TYPE_##type},
#define AS_PARAMETER(id, name, type) {name, nullptr, OTF2_PARAMETER_TYPE_##type},
    static const struct term {
        const char *name, *description;
        uint8_t type;
    } attributes[] = {ATTRIBUTES(AS_ATTRIBUTE)}, parameters[] = {PARAMETERS(AS_PARAMETER)};
    for (const struct term *term = attributes; term < attributes + ATTRIBUTE_COUNT; term++)
        definitions_add_attribute(
            definitions,
            (struct def_attribute){definitions_intern(definitions, term->name),
                                   definitions_intern(definitions, term->description), term->type});
    for (const struct term *term = parameters; term < parameters + PARAMETER_COUNT; term++)
        definitions_add_parameter(
            definitions,
            (struct def_parameter){definitions_intern(definitions, term->name), term->type});
}

static void define_process(struct sealer *sealer, const struct launch_header *launch)
{
    const struct journal_origin *origin = &sealer->journal->header.origin;
    struct definitions *definitions = sealer->definitions;
    sealer->host =
        seal_system_tree(definitions, origin->host, launch ? (const void *)(launch + 1) : nullptr,
                         launch ? launch->cpu_count : 0);
    uint32_t name = origin->rank == JOURNAL_NO_RANK
                        ? definitions_intern(definitions, "Process")
                        : definitions_printf(definitions, "MPI Rank %u", sealer->rank);
    sealer->process = definitions_add_location_group(
        definitions, (struct def_location_group){name, OTF2_LOCATION_GROUP_TYPE_PROCESS,
                                                 sealer->host, DEF_NONE});
    seal_number_property(sealer, PROPERTY_RANK, sealer->rank);

    g_autofree char *ranks = g_strdup_printf("%u", sealer->ranks);
    archive_set_property(sealer->archive, PROPERTY_JOB, origin->job);
    archive_set_property(sealer->archive, PROPERTY_RANKS, ranks);
}

static void begin_program(struct sealer *sealer, struct seal_thread *main_thread)
{
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(uint32_t));
    size_t size = sealer->arguments->len;
    const char *text =
        (const char *)g_byte_array_append(sealer->arguments, (const guint8 *)"", 1)->data;
    for (size_t at = 0; at == 0 || at < size; at += strlen(text + at) + 1) {
        uint32_t word = definitions_intern(sealer->definitions, text + at);
        g_array_append_val(words, word);
    }
    main_thread->time = sealer->definitions->clock.start = timebase_convert(&sealer->timebase, 0);
    ATTACH(main_thread, PROCESS_ID, sealer->journal->header.origin.pid);
    event_file_begin_program(&main_thread->file, main_thread->time, (const uint32_t *)words->data,
                             words->len);
}

static uint64_t latest_time(const struct sealer *sealer)
{
    uint64_t time = 0;
    for (unsigned i = 0; i < sealer->threads->len; i++)
        time = MAX(time, ((const struct seal_thread *)sealer->threads->pdata[i])->time);
    return time;
}

/* Returns when recording ended, as far as anyone saw. `launch` may be nullptr. */
static uint64_t judge_ending(struct sealer *sealer, const struct launch_header *launch)
{
    const struct journal_header *header = &sealer->journal->header;
    bool has_status = launch && launch->has_status;
    if (header->stop_cause) {
        seal_mark_cut(sealer, "%s", journal_stop_text((int)header->stop_cause));
        uint64_t stop = seal_clock_to_time(sealer, header->stop_time);
        if (header->stop_cause != EINPROGRESS || !launch)
            return stop;
        return MAX(stop, seal_clock_to_time(sealer, launch->last_alive) +
                             sealer->journal->alive_since_beat);
    }
    if (has_status && WIFSIGNALED(launch->wait_status))
        seal_mark_cut(sealer, "it was ended by signal %d (%s)", WTERMSIG(launch->wait_status),
                      g_strsignal(WTERMSIG(launch->wait_status)));
    else if (!has_status && !sealer->has_exited)
        seal_mark_cut(sealer, "it was killed, or called _exit");
    return launch && !sealer->has_exited ? seal_clock_to_time(sealer, launch->last_alive) : 0;
}

/* For a process that has exited, the parts find out only later that it left something undone. */
static bool is_unfinished(const struct sealer *sealer)
{
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        const struct frame *top = seal_top(sealer->threads->pdata[i]);
        if (top && top->tag != FRAME_USER)
            return true;
    }
    return sealer->cut;
}

static void end_program(struct sealer *sealer, const struct launch_header *launch)
{
    uint64_t end = judge_ending(sealer, launch), last_event = latest_time(sealer);
    end = MAX(end, last_event + 1);
    bool marks_end = is_unfinished(sealer);
    for (unsigned i = 0; i < sealer->threads->len; i++) {
        struct seal_thread *thread = sealer->threads->pdata[i];
        if (thread->index > THREAD_LIMIT)
            continue;
        thread->time = end;
        if (marks_end)
            seal_parameter(thread, PARAMETER_ENDED, 0);
    }
    EACH_PART(finish, sealer);
    for (unsigned i = 0; i < sealer->threads->len; i++)
        seal_cut_regions(sealer->threads->pdata[i]);

    struct seal_thread *main_thread = sealer->threads->pdata[0];
    bool has_status = launch && launch->has_status && WIFEXITED(launch->wait_status);
    main_thread->time = latest_time(sealer);
    WRITE(main_thread, ProgramEnd,
          has_status ? WEXITSTATUS(launch->wait_status) : OTF2_UNDEFINED_INT64);
    sealer->definitions->clock.length = main_thread->time - sealer->definitions->clock.start;
}

static void define_summary(struct sealer *sealer)
{
    uint64_t cost = timebase_convert(&sealer->timebase, sealer->ticks_per_thousand_records) -
                    timebase_convert(&sealer->timebase, 0);
    seal_number_property(sealer, PROPERTY_RECORDS, sealer->records);
    seal_number_property(sealer, PROPERTY_RECORD_COST, cost);
    if (sealer->cut)
        seal_text_property(sealer, PROPERTY_CUT, sealer->cut);
    if (sealer->has_gaps)
        archive_set_property(sealer->archive, PROPERTY_GAPS, "true");
}

static void run_sealer(struct sealer *sealer, const struct launch_header *launch)
{
    define_vocabulary(sealer->definitions);
    define_process(sealer, launch);
    struct seal_thread *main_thread = seal_thread_at(sealer, 0);
    EACH_PART(start, sealer);
    replay_definitions(sealer);
    begin_program(sealer, main_thread);
    replay_events(sealer);
    /* Behind a wrapper script the watcher has seen the script's end. That says something about the
     * program's only if both were cut short. */
    bool tells_end =
        launch &&
        (launch->program_pid == sealer->journal->header.origin.pid ||
         (!sealer->has_exited && (!launch->has_status || WIFSIGNALED(launch->wait_status))));
    if (!sealer->error)
        end_program(sealer, tells_end ? launch : nullptr);
    for (unsigned i = 0; i < sealer->threads->len; i++)
        seal_close_location(sealer->threads->pdata[i]);
    define_summary(sealer);
}

static void thread_free(void *thread)
{
    g_free(((struct seal_thread *)thread)->own_stack.frames);
    g_free(((struct seal_thread *)thread)->binding);
    g_free(thread);
}

bool seal_journal(const struct journal *journal, const struct launch_header *launch,
                  const char *directory, GError **error)
{
    const struct journal_origin *origin = &journal->header.origin;
    if (journal_rank(origin) >= MOST_RANKS || origin->ranks > MOST_RANKS)
        return fail(error, "%s: weft handles at most %u ranks", journal->path, MOST_RANKS);
    struct sealer sealer = {.journal = journal,
                            .rank = journal_rank(origin),
                            .archive = archive_create(directory, error)};
    if (!sealer.archive)
        return false;
    sealer.ranks = MAX(origin->ranks, sealer.rank + 1);
    sealer.chunks = chunk_pool_new();
    sealer.definitions = definitions_new();
    sealer.threads = g_ptr_array_new_with_free_func(thread_free);
    sealer.arguments = g_byte_array_new();
    sealer.places = places_new();
    sealer.replay = replay_new(journal);
    timebase_init(&sealer.timebase);

    run_sealer(&sealer, launch);
    chunk_pool_free(sealer.chunks);
    bool done = !sealer.error && archive_finish(sealer.archive, sealer.definitions, error);
    if (sealer.error) {
        archive_abandon(sealer.archive);
        g_propagate_error(error, sealer.error);
    }

    EACH_PART(release, &sealer);
    timebase_release(&sealer.timebase);
    replay_free(sealer.replay);
    places_free(sealer.places);
    id_map_clear(&sealer.names, nullptr);
    id_map_clear(&sealer.metrics, nullptr);
    g_byte_array_unref(sealer.arguments);
    g_ptr_array_unref(sealer.threads);
    definitions_free(sealer.definitions);
    g_free(sealer.cut);
    return done;
}

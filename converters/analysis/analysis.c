#include "converters/analysis/analysis.h"

#define SCHEMA 1

/* clang-format off */
#define UNITS(X) X(counts) X(profile) X(task_types) X(traffic) X(devices)
/* clang-format on */
#define AS_DECLARATION(name) extern const struct unit name##_unit;
UNITS(AS_DECLARATION)
#define AS_POINTER(name) &name##_unit,
static const struct unit *const units[] = {UNITS(AS_POINTER)};

static json_t *describe_run(const struct input *input)
{
    const struct model *model = input->model;
    uint32_t ranks = 0, threads = 0;
    for (uint32_t i = 0; i < model->process_count; i++)
        ranks += model->processes[i].selected;
    for (uint32_t i = 0; i < model->thread_count; i++) {
        const struct thread *thread = &model->threads[i];
        threads +=
            thread->kind < THREAD_STREAM && thread->process->selected && !thread->process->missing;
    }
    g_autofree char *name =
        g_utf8_make_valid(input->directory ? input->directory : input->anchor, -1);
    json_t *report = json_pack("{si ss sb s[]}", "schema", SCHEMA, "trace", name, "complete",
                               model_is_complete(model), "cut");
    g_auto(GStrv) cut = input_describe_cut(model);
    for (char **line = cut; *line; line++)
        json_array_append_new(get(report, "cut"), json_string(*line));
    put_integer(report, "flaws", model->flaws.total);
    put_integer(report, "ranks", ranks == model->process_count ? model->ranks : ranks);
    put_integer(report, "threads", threads);
    put_integer(report, "begin_ns", model->from);
    put_integer(report, "duration_ns", model->end - model->from);
    put_integer(report, "events", model->events);
    return report;
}

json_t *analyse(struct input *input, const char *region, bool wants_timeline, GError **error)
{
    struct analysis analysis = {
        .model = input->model, .region = region, .wants_timeline = wants_timeline};
    void *started[G_N_ELEMENTS(units)];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        started[i] = units[i]->start(&analysis);
    json_t *report = input_run(input, error) ? describe_run(input) : NULL;
    for (size_t i = G_N_ELEMENTS(units); i--;)
        units[i]->finish(started[i], report);
    return report;
}

#include "converters/analysis/analysis.h"

#define SCHEMA 1

/* clang-format off */
#define UNITS(X) \
    X(scope) X(journey) X(waits) X(mpi_waits) X(team_waits) X(thread_waits) X(critical_path) \
    X(placement) X(profile) X(task_types) X(devices) X(traffic) X(efficiency) X(counts)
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

/* Each rank counted its records and timed one. Its threads bear their cost side by side. */
static void estimate_tracing_cost(const struct model *model, json_t *tracing)
{
    double records = 0, cost = 0, share = 0;
    for (uint32_t i = 0; i < model->process_count; i++) {
        const struct process *process = &model->processes[i];
        if (!process->selected)
            continue;
        double own = (double)process->records * (double)process->record_cost / 1000, threads = 0;
        for (uint32_t j = 0; j < process->thread_count; j++)
            threads += process->threads[j].kind <= THREAD_WORKER;
        records += (double)process->records;
        cost += own;
        share = MAX(share, ratio(own, threads * (double)process->end));
    }
    put_integer(tracing, "records", (uint64_t)MIN(records, 0x1p63));
    put_integer(tracing, "cost_ns", (uint64_t)MIN(cost, 0x1p63));
    /* A run that stops at --to does not learn how long the ranks lasted. */
    if (model->to == UINT64_MAX)
        json_object_set_new(tracing, "share", json_real(share));
}

static bool has_region(const struct model *model, const char *name)
{
    for (uint32_t i = 0; i < model->region_count; i++)
        if (strcmp(model->regions[i].name, name) == 0)
            return true;
    return false;
}

json_t *analyse(struct input *input, const char *region, bool wants_timeline, GError **error)
{
    if (region && !has_region(input->model, region)) {
        fail(error, "%s has no region named '%s'; `weft export DIR regions` lists them",
             input->anchor, region);
        return nullptr;
    }
    struct analysis analysis = {
        .model = input->model, .region = region, .wants_timeline = wants_timeline};
    input->model->finishes_waits = true;
    input->model->lets_processes_run_ahead = true;
    void *started[G_N_ELEMENTS(units)];
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        started[i] = units[i]->start(&analysis);
    json_t *report = input_run(input, error) ? describe_run(input) : nullptr;
    for (size_t i = G_N_ELEMENTS(units); i--;)
        units[i]->finish(started[i], report);
    if (analysis.error) {
        g_propagate_error(error, analysis.error);
        g_clear_pointer(&report, json_decref);
    }
    if (report) {
        estimate_tracing_cost(input->model, section(report, "tracing"));
        add_findings(report);
    }
    return report;
}

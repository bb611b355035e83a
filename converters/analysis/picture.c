#include "converters/analysis/picture.h"

#define MOST_ROWS 512
/* A row can have twice as many spans as its share of these. */
#define SPAN_BUDGET 140000
#define PATH_BUDGET 15000
#define NO_ROW UINT32_MAX

struct span {
    uint64_t length;
    uint32_t value, region; /* the value is a state, or on the path a row + 1 */
};

struct track {
    GArray *spans; /* the latest first */
    uint64_t begin, resolution;
    uint64_t pending, in_state[STATE_COUNT];
    struct span longest[STATE_COUNT];
    const struct thread *thread;
};

struct picture {
    const struct model *model;
    uint32_t *row_of; /* each thread */
    struct track rows[MOST_ROWS], path;
    uint32_t row_count, drawable;
    uint32_t *numbers; /* of each region in `used`, from 1; regions count from 1 too */
    GPtrArray *used;
};

static bool is_drawable(const struct thread *thread)
{
    return thread->process->selected && !thread->process->missing && thread->kind != THREAD_METRICS;
}

static struct track new_track(const struct model *model, uint64_t steps, uint64_t all,
                              uint64_t share)
{
    return (struct track){.spans = g_array_new(false, false, sizeof(struct span)),
                          .begin = model->end,
                          .resolution = steps <= all ? 0 : (model->end - model->from) / share + 1};
}

struct picture *picture_new(const struct model *model, uint64_t steps)
{
    struct picture *picture = g_new0(struct picture, 1);
    picture->model = model;
    picture->row_of = g_new(uint32_t, model->thread_count);
    picture->numbers = g_new0(uint32_t, (size_t)model->region_count + 1);
    picture->used = g_ptr_array_new();
    picture->path = new_track(model, steps, 2 * PATH_BUDGET, PATH_BUDGET);
    for (uint32_t i = 0; i < model->thread_count; i++)
        picture->drawable += is_drawable(&model->threads[i]);

    /* With too many threads, every n-th rank stands for the others. */
    uint32_t stride = (MAX(picture->drawable, 1) - 1) / MOST_ROWS + 1, ranks = 0;
    for (uint32_t i = 0; i < model->thread_count; i++) {
        const struct thread *thread = &model->threads[i];
        ranks += thread == thread->process->threads && thread->process->selected;
        bool shown =
            is_drawable(thread) && (ranks - 1) % stride == 0 && picture->row_count < MOST_ROWS;
        picture->row_of[i] = shown ? picture->row_count++ : NO_ROW;
    }
    for (uint32_t i = 0; i < model->thread_count; i++) {
        if (picture->row_of[i] == NO_ROW)
            continue;
        struct track *row = &picture->rows[picture->row_of[i]];
        *row = new_track(model, steps, 2 * SPAN_BUDGET, SPAN_BUDGET / picture->row_count);
        row->thread = &model->threads[i];
    }
    return picture;
}

static void append(struct track *track, struct span span)
{
    struct span *last = track->spans->len
                            ? &g_array_index(track->spans, struct span, track->spans->len - 1)
                            : nullptr;
    if (last && last->value == span.value && last->region == span.region)
        last->length += span.length;
    else if (span.length)
        g_array_append_val(track->spans, span);
}

static void flush(struct track *track)
{
    if (!track->pending)
        return;
    unsigned most = 0;
    for (unsigned state = 1; state < STATE_COUNT; state++)
        most = track->in_state[state] > track->in_state[most] ? state : most;
    append(track,
           (struct span){track->pending, track->longest[most].value, track->longest[most].region});
    track->pending = 0;
    memset(track->in_state, 0, sizeof track->in_state);
    memset(track->longest, 0, sizeof track->longest);
}

/* Extends the track back to `begin`. */
static void extend(const struct picture *picture, struct track *track, uint64_t begin,
                   enum state state, uint32_t value, uint32_t region)
{
    begin = MAX(begin, picture->model->from);
    if (begin >= track->begin)
        return;
    struct span span = {track->begin - begin, value, region};
    track->begin = begin;
    if (span.length >= track->resolution) {
        flush(track);
        append(track, span);
        return;
    }
    track->pending += span.length;
    track->in_state[state] += span.length;
    if (span.length > track->longest[state].length)
        track->longest[state] = span;
    if (track->pending >= track->resolution)
        flush(track);
}

void picture_add_step(struct picture *picture, const struct step *step)
{
    uint32_t row = picture->row_of[step->thread];
    if (row != NO_ROW)
        extend(picture, &picture->rows[row], step->time, step->state, step->state, step->region);
}

/* On the path 0 is a gap, 1 a thread without a row, and the rows count from 2. */
void picture_add_path(struct picture *picture, uint32_t thread, uint32_t region, uint64_t begin,
                      uint64_t end)
{
    extend(picture, &picture->path, end, STATE_ABSENT, 0, 0);
    extend(picture, &picture->path, begin, STATE_COMPUTE, picture->row_of[thread] + 2, region);
}

/* Length, value and region of each span, in order of time. */
static json_t *finish_track(struct picture *picture, struct track *track)
{
    extend(picture, track, 0, STATE_ABSENT, 0, 0);
    flush(track);
    json_t *numbers = json_array();
    for (unsigned i = track->spans->len; i--;) {
        const struct span *span = &g_array_index(track->spans, struct span, i);
        if (span->region && !picture->numbers[span->region]) {
            g_ptr_array_add(picture->used, &picture->model->regions[span->region - 1]);
            picture->numbers[span->region] = picture->used->len;
        }
        json_array_append_new(numbers, json_integer((json_int_t)span->length));
        json_array_append_new(numbers, json_integer(span->value));
        json_array_append_new(numbers, json_integer(picture->numbers[span->region]));
    }
    g_array_unref(track->spans);
    return numbers;
}

json_t *picture_finish(struct picture *picture)
{
    json_t *rows = json_array(), *regions = json_array(), *states = json_array();
    for (uint32_t i = 0; i < picture->row_count; i++) {
        const struct thread *thread = picture->rows[i].thread;
        const char *device = thread->kind == THREAD_STREAM
                                 ? device_name(picture->model->definitions, thread->device)
                                 : "";
        json_array_append_new(rows, json_pack("{si si ss so}", "rank", (int)thread->process->rank,
                                              "thread", (int)thread->number, "device", device,
                                              "spans", finish_track(picture, &picture->rows[i])));
    }
    json_t *path = finish_track(picture, &picture->path);
    for (unsigned i = 0; i < picture->used->len; i++)
        json_array_append_new(regions, place_of(picture->used->pdata[i]));
    for (enum state state = 0; state < STATE_COUNT; state++)
        json_array_append_new(states, json_pack("[ss]", state_key(state), state_label(state)));
    json_t *result = json_pack("{so so so so}", "rows", rows, "path", path, "regions", regions,
                               "states", states);
    put_integer(result, "threads", picture->drawable);
    put_integer(result, "resolution_ns", picture->rows[0].resolution);
    g_free(picture->row_of);
    g_free(picture->numbers);
    g_ptr_array_unref(picture->used);
    g_free(picture);
    return result;
}

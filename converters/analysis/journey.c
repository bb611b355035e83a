#include "converters/analysis/journey.h"

#include "converters/timeline/varint.h"
#include "libtrace/model/scratch.h"

#define BLOCK_BYTES (32u << 10)
#define LONGEST_STEP 64
#define SHORTEST_STEP 4

/* Steps are runs of varints, and their times count from the block's. */
struct block {
    uint64_t time;
    uint32_t size;
    uint8_t bytes[BLOCK_BYTES];
};

struct journey {
    struct model *model;
    struct scratch file;
    uint64_t blocks, steps, time;
    const struct thread *last_thread; /* of the last step, if that is a change of status */
    uint8_t *last_status;             /* where its state and region stand */
    struct moment last_work;
    struct block block;
};

static void flush(struct journey *journey)
{
    GError *error = nullptr;
    if (!scratch_write(&journey->file, &journey->block, sizeof journey->block,
                       journey->blocks++ * sizeof journey->block, &error))
        model_abort(journey->model, error);
    journey->block.time = journey->time;
    journey->block.size = 0;
}

static inline uint8_t *begin_step(struct journey *journey, const struct thread *thread,
                                  bool is_wait)
{
    if (UNLIKELY(journey->block.size > BLOCK_BYTES - LONGEST_STEP))
        flush(journey);
    uint8_t *at =
        varint_put(journey->block.bytes + journey->block.size, journey->model->now - journey->time);
    journey->time = journey->model->now;
    journey->steps++;
    return varint_put(at, (uint64_t)thread->index << 2 |
                              (journey->time > journey->model->settled) << 1 | is_wait);
}

static void on_status(void *context, const struct thread *thread, const struct status *before)
{
    struct journey *journey = context;
    const struct status *status = &thread->status;
    if (before->state == STATE_COMPUTE && thread->process->selected &&
        journey->model->now <= journey->model->to && journey->model->now >= journey->last_work.time)
        journey->last_work = (struct moment){thread, journey->model->now};
    if (status->state == before->state && status->region == before->region)
        return;
    /* A status that lasted no time is overwritten. */
    if (journey->last_thread != thread || journey->time != journey->model->now)
        journey->last_status = begin_step(journey, thread, false);
    journey->last_thread = thread;
    *journey->last_status = (uint8_t)status->state;
    uint8_t *end =
        varint_put(journey->last_status + 1, status->region ? status->region->index + 1 : 0);
    journey->block.size = (uint32_t)(end - journey->block.bytes);
}

void journey_note_wait(struct journey *journey, const struct thread *thread,
                       const struct region *region, uint64_t end, struct moment cause)
{
    if (!cause.thread || cause.thread == thread)
        return;
    uint8_t *at = begin_step(journey, thread, true);
    at = varint_put(at, journey->time - end);
    at = varint_put(at, end - MIN(cause.time, end));
    at = varint_put(at, cause.thread->index);
    at = varint_put(at, region ? region->index + 1 : 0);
    journey->block.size = (uint32_t)(at - journey->block.bytes);
    journey->last_thread = nullptr;
}

/* Fills the steps from `end` downwards, and returns the lowest. */
static struct step *decode(const struct block *block, struct step *end)
{
    uint64_t time = block->time;
    for (const uint8_t *at = block->bytes; at < block->bytes + block->size;) {
        struct step *step = --end;
        step->time = time += varint_take(&at);
        uint64_t head = varint_take(&at);
        step->thread = (uint32_t)(head >> 2);
        step->is_ahead = head & 2;
        step->is_wait = head & 1;
        if (step->is_wait) {
            step->time -= varint_take(&at);
            step->cause_time = step->time - varint_take(&at);
            step->cause_thread = (uint32_t)varint_take(&at);
        } else {
            step->state = *at++;
        }
        step->region = (uint32_t)varint_take(&at);
    }
    return end;
}

bool journey_read_backwards(struct journey *journey, step_reader *read, void *context,
                            GError **error)
{
    const size_t most = BLOCK_BYTES / SHORTEST_STEP;
    g_autofree struct step *steps = g_new(struct step, most);
    for (uint64_t left = journey->blocks;; left--) {
        const struct step *first = decode(&journey->block, steps + most);
        read(context, first, (size_t)(steps + most - first));
        if (!left)
            return true;
        if (!scratch_read(&journey->file, &journey->block, sizeof journey->block,
                          (left - 1) * sizeof journey->block, error))
            return false;
    }
}

uint64_t journey_step_count(const struct journey *journey)
{
    return journey->steps;
}

struct moment journey_last_work(const struct journey *journey)
{
    return journey->last_work;
}

static void *start(struct analysis *analysis)
{
    struct journey *journey = analysis->journey = g_new0(struct journey, 1);
    journey->model = analysis->model;
    model_observe(analysis->model,
                  &(struct observer){.status = on_status, .ignores_selection = true}, journey);
    return journey;
}

static void finish(void *unit, json_t *report)
{
    scratch_close(&((struct journey *)unit)->file);
    g_free(unit);
}

const struct unit journey_unit = {start, finish};

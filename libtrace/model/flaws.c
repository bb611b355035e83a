#include "libtrace/model/engine.h"

#include <inttypes.h>

#define AS_TEXTS(id, name, meaning) {name, meaning},
static const struct {
    const char *name, *meaning;
} rules[] = {RULES(AS_TEXTS)};

const char *rule_name(enum rule rule)
{
    return rules[rule].name;
}

const char *rule_meaning(enum rule rule)
{
    return rules[rule].meaning;
}

G_GNUC_PRINTF(4, 0)
static void add_flaw(struct engine *engine, enum rule rule, struct moment moment,
                     const char *format, va_list arguments)
{
    if (engine->stopped_early)
        return;
    struct flaws *flaws = &engine->model.flaws;
    flaws->total++;
    uint64_t number = flaws->of[rule].count++;
    if (number >= FLAW_EXAMPLES)
        return;
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    flaws->of[rule].examples[number] = plain_line(
        g_strdup_printf("rank %u, thread %u, at %" PRIu64 ".%09" PRIu64 " s: %s: %s",
                        moment.thread->process->rank, moment.thread->number,
                        moment.time / 1000000000, moment.time % 1000000000, rule_name(rule), what));
}

void flaw(struct engine *engine, enum rule rule, const struct thread *thread, const char *format,
          ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_flaw(engine, rule, moment_now(engine, thread), format, arguments);
    va_end(arguments);
}

void flaw_at(struct engine *engine, enum rule rule, struct moment moment, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_flaw(engine, rule, moment, format, arguments);
    va_end(arguments);
}

void flaws_clear(struct flaws *flaws)
{
    for (enum rule rule = 0; rule < RULE_COUNT; rule++)
        for (unsigned i = 0; i < FLAW_EXAMPLES; i++)
            g_free(flaws->of[rule].examples[i]);
}

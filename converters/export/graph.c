/* The task graph for Graphviz: a box for each task, a dot for each join node, and an arrow for each
 * dependence. */
#include "converters/analysis/words.h"
#include "converters/export/export.h"

#include <inttypes.h>

#define LONGEST_LABEL 60

static void print_node(const struct exporter *out, const struct thread *thread, uint64_t id)
{
    fprintf(out->stream, "r%u_%c%" PRIu64, thread->process->rank, id & JOIN_ID_BIT ? 'j' : 't',
            id & ~JOIN_ID_BIT);
}

static void print_escaped(const struct exporter *out, const char *text)
{
    g_autofree char *brief = plain_line(shorten(text, LONGEST_LABEL));
    for (const char *at = brief; *at; at++) {
        if (*at == '"' || *at == '\\')
            fputc('\\', out->stream);
        fputc(*at, out->stream);
        if (*at == '&')
            fputs("amp;", out->stream);
    }
}

static void on_task_end(void *context, const struct thread *thread, const struct task *task)
{
    const struct exporter *out = context;
    const struct region *region = task->body ? task->body : task->type;
    print_node(out, thread, task->id);
    fputs(" [shape=box, label=\"", out->stream);
    print_escaped(out, task->label ? model_label(out->model, task->label)
                       : region    ? region->name
                                   : "task");
    fprintf(out->stream, "\\nrank %u, %s\"%s];\n", thread->process->rank,
            say_time((double)task->work).text,
            task->outcome != TASK_COMPLETED ? ", style=dashed"
            : task->detached.thread         ? ", style=rounded"
                                            : "");
}

static void on_dependence(void *context, const struct thread *thread,
                          const struct dependence *dependence)
{
    const struct exporter *out = context;
    if (!dependence->successor)
        return;
    print_node(out, thread, dependence->predecessor);
    fputs(" -> ", out->stream);
    print_node(out, thread, dependence->successor);
    fputs(";\n", out->stream);
}

static void close_graph(struct exporter *out)
{
    fputs("}\n", out->stream);
}

const struct table graph_table = {
    .name = "graph",
    .first_line = "digraph tasks { node [shape=point];",
    .observer = {.task_end = on_task_end, .dependence = on_dependence},
    .finish = close_graph,
};

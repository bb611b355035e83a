#include "converters/paraver/layout.h"

#include <inttypes.h>

struct node {
    char *name;
    uint32_t cpus;
};

struct layout_task {
    uint32_t node, rows;
    uint32_t first_cpu; /* within its node */
};

struct layout {
    GArray *nodes, *tasks;
    GHashTable *node_numbers;
    GString *task_names, *row_names, *communicators;
    uint32_t rows, communicator_count;
};

#define NODE(index) g_array_index(layout->nodes, struct node, index)
#define TASK(index) g_array_index(layout->tasks, struct layout_task, index)

void append_label(GString *file, const char *text)
{
    g_autofree char *label = g_strdup(text);
    for (char *at = label; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_string_append_printf(file, "%s\n", *g_strstrip(label) ? label : "unnamed");
}

struct layout *layout_new(void)
{
    struct layout *layout = g_new(struct layout, 1);
    *layout = (struct layout){
        .nodes = g_array_new(false, false, sizeof(struct node)),
        .tasks = g_array_new(false, false, sizeof(struct layout_task)),
        .node_numbers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, nullptr),
        .task_names = g_string_new(nullptr),
        .row_names = g_string_new(nullptr),
        .communicators = g_string_new(nullptr),
    };
    return layout;
}

void layout_free(struct layout *layout)
{
    g_array_unref(layout->nodes);
    g_array_unref(layout->tasks);
    g_hash_table_unref(layout->node_numbers);
    g_string_free(layout->task_names, true);
    g_string_free(layout->row_names, true);
    g_string_free(layout->communicators, true);
    g_free(layout);
}

uint32_t layout_add_task(struct layout *layout, const char *node, const char *name)
{
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(layout->node_numbers, node));
    if (number == 0) {
        struct node added = {g_strdup(node), 0};
        number = g_array_append_val(layout->nodes, added)->len;
        g_hash_table_insert(layout->node_numbers, added.name, GUINT_TO_POINTER(number));
    }
    struct layout_task task = {number - 1, 0, NODE(number - 1).cpus};
    append_label(layout->task_names, name);
    return g_array_append_val(layout->tasks, task)->len;
}

uint32_t layout_add_row(struct layout *layout, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    append_label(layout->row_names, name);
    struct layout_task *task = &TASK(layout->tasks->len - 1);
    task->rows++;
    NODE(task->node).cpus++;
    return layout->rows++;
}

void layout_add_communicator(struct layout *layout, uint32_t number, const GArray *tasks)
{
    g_string_append_printf(layout->communicators, "c:1:%u:%u", number, tasks->len);
    for (unsigned i = 0; i < tasks->len; i++)
        g_string_append_printf(layout->communicators, ":%u", g_array_index(tasks, uint32_t, i));
    g_string_append_c(layout->communicators, '\n');
    layout->communicator_count++;
}

uint32_t layout_row_count(const struct layout *layout)
{
    return layout->rows;
}

struct place *layout_places(const struct layout *layout)
{
    uint32_t *cpus_before = g_new0(uint32_t, layout->nodes->len + 1);
    for (unsigned node = 0; node < layout->nodes->len; node++)
        cpus_before[node + 1] = cpus_before[node] + NODE(node).cpus;
    struct place *places = g_new(struct place, layout->rows), *place = places;
    for (uint32_t task = 0; task < layout->tasks->len; task++)
        for (uint32_t thread = 1; thread <= TASK(task).rows; thread++)
            *place++ = (struct place){cpus_before[TASK(task).node] + TASK(task).first_cpu + thread,
                                      task + 1, thread};
    g_free(cpus_before);
    return places;
}

/* The run's date and not today's, so that converting twice gives the same bytes. */
static char *date_of(const struct model *model)
{
    uint64_t date = model->definitions->clock.date;
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(
        date == OTF2_UNDEFINED_TIMESTAMP ? 0 : (int64_t)(date / 1000000000));
    return g_date_time_format(time, "%d/%m/%Y at %H:%M");
}

GString *layout_header(const struct layout *layout, const struct model *model, bool is_padded)
{
    g_autofree char *date = date_of(model);
    GString *header = g_string_new(nullptr);
    g_string_printf(header, "#Paraver (%s):%0*" PRIu64 "_ns:%u", date, is_padded ? 20 : 1,
                    model_clip(model, 0, model->end), layout->nodes->len);
    for (unsigned node = 0; node < layout->nodes->len; node++)
        g_string_append_printf(header, "%c%u", node ? ',' : '(', NODE(node).cpus);
    g_string_append_printf(header, "):1:%u", layout->tasks->len);
    for (unsigned task = 0; task < layout->tasks->len; task++)
        g_string_append_printf(header, "%c%u:%u", task ? ',' : '(', TASK(task).rows,
                               TASK(task).node + 1);
    g_string_append_printf(header, "),%u\n", layout->communicator_count);
    return g_string_append(header, layout->communicators->str);
}

GString *layout_row_file(const struct layout *layout)
{
    GString *file = g_string_new(nullptr);
    g_string_printf(file, "LEVEL NODE SIZE %u\n", layout->nodes->len);
    for (unsigned node = 0; node < layout->nodes->len; node++)
        append_label(file, NODE(node).name);
    g_string_append_printf(file, "\nLEVEL TASK SIZE %u\n%s\nLEVEL THREAD SIZE %u\n%s",
                           layout->tasks->len, layout->task_names->str, layout->rows,
                           layout->row_names->str);
    return file;
}

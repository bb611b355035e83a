/* The report as text. */
#include "converters/analysis/words.h"
#include "converters/report/report.h"

#define WIDTH 100
#define FINDINGS_SHOWN 3

#define TIME(row, key) say_time(get_number(row, key)).text
#define PERCENT(row, key) (100 * get_number(row, key))

struct printer {
    FILE *stream;
    const json_t *report;
    bool all_rows;
};

static size_t rows_shown(const struct printer *printer, const json_t *rows, size_t usual)
{
    return printer->all_rows ? json_array_size(rows) : MIN(json_array_size(rows), usual);
}

/* Breaks lines at blanks; later lines are indented as far as the prefix reaches. */
G_GNUC_PRINTF(3, 4)
static void print_wrapped(const struct printer *printer, const char *prefix, const char *format,
                          ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = plain_line(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    int indent = (int)strlen(prefix);
    long column = indent;
    fputs(prefix, printer->stream);
    for (char **word = words; *word; word++) {
        long length = g_utf8_strlen(*word, -1);
        if (word != words && column + 1 + length > WIDTH)
            column = fprintf(printer->stream, "\n%*s", indent, "") - 1;
        else if (word != words)
            column += fprintf(printer->stream, " ");
        fputs(*word, printer->stream);
        column += length;
    }
    fputc('\n', printer->stream);
}

/* A line whose last column is cut to fit. */
G_GNUC_PRINTF(2, 3)
static void print_row(const struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = plain_line(g_strdup_vprintf(format, arguments));
    va_end(arguments);
    g_autofree char *fitted = shorten(text, printer->all_rows ? G_MAXLONG : WIDTH);
    fprintf(printer->stream, "%s\n", fitted);
}

static void print_findings(const struct printer *printer)
{
    const json_t *findings = get(printer->report, "findings"),
                 *notes = get(printer->report, "notes");
    print_row(printer, TEXT_MARK "%s", get_text(printer->report, "trace"));
    if (!json_array_size(findings))
        print_row(printer, "  None: no kind of waiting takes 5%% of the threads' time.");
    for (size_t i = 0; i < rows_shown(printer, findings, FINDINGS_SHOWN); i++) {
        const json_t *finding = json_array_get(findings, i);
        g_autofree char *number = g_strdup_printf("%3zu. ", i + 1);
        print_wrapped(printer, number, "%s That is %.0f%% of the threads' time.",
                      get_text(finding, "text"), PERCENT(finding, "share"));
    }
    for (size_t i = 0; i < rows_shown(printer, notes, FINDINGS_SHOWN); i++)
        print_wrapped(printer, "   - ", "%s", json_string_value(json_array_get(notes, i)));
}

static bool is_timed_by_gpu(const json_t *report)
{
    size_t i;
    const json_t *kernel;
    json_array_foreach (get(report, "kernels"), i, kernel)
        if (json_is_false(get(kernel, "host_observed")))
            return true;
    return false;
}

static void print_counts(const struct printer *printer)
{
    const json_t *report = printer->report;
    g_autoptr(GString) line = g_string_new(nullptr);
    g_string_printf(line, "%s%s; ranks %.0f; threads %.0f", TIME(report, "duration_ns"),
                    json_is_true(get(report, "complete")) ? "" : ", cut short",
                    get_number(report, "ranks"), get_number(report, "threads"));
    static const char *const counts[][2] = {
        {"parallel regions", "teams.parallel_regions"},
        {"leagues", "teams.leagues"},
        {"tasks", "tasks.created"},
        {"cancelled", "tasks.cancelled"},
        {"detached", "tasks.detached"},
        {"dependences", "tasks.dependences"},
        {"kernels", "devices.kernels"},
        {"collective calls", "collectives.calls"},
        {"unmatched messages", "messages.unmatched"},
        {"messages", "messages.matched"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
        if (get_number(report, counts[i][1]) > 0)
            g_string_append_printf(line, "; %s %.0f", counts[i][0],
                                   get_number(report, counts[i][1]));
    if (get_number(report, "messages.matched") > 0)
        g_string_append_printf(line, " (%s)", say_bytes(get_number(report, "messages.bytes")).text);
    fputc('\n', printer->stream);
    print_wrapped(printer, "Run      ", "%s", line->str);
    if (get_number(report, "tasks.created") > 0)
        print_row(printer, "Tasks    work %s; span %s; available parallelism %.1f a rank",
                  TIME(report, "task_graph.work_ns"), TIME(report, "task_graph.span_ns"),
                  get_number(report, "task_graph.parallelism"));
    if (get(report, "tracing.share") && get_number(report, "tracing.records") > 0)
        print_row(printer, "Tracing  cost about %s in all, %.2f%% of the run on the busiest rank%s",
                  TIME(report, "tracing.cost_ns"), PERCENT(report, "tracing.share"),
                  is_timed_by_gpu(report) ? ", not counting CUPTI's" : "");
}

static void print_efficiency(const struct printer *printer)
{
    static const char *const rows[][2] = {{"Whole program", "efficiency"},
                                          {"MPI", "efficiency.mpi"},
                                          {"OpenMP", "efficiency.openmp"}};
    g_autofree char *title =
        g_strdup_printf("Efficiency over %s", TIME(printer->report, "measured.time_ns"));
    fprintf(printer->stream, "\n%-23s parallel = load balance x communication\n", title);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        const json_t *row = get(printer->report, rows[i][1]);
        fprintf(printer->stream, "  %-21s %7.0f%% %13.0f%% %14.0f%%", rows[i][0],
                PERCENT(row, "parallel"), PERCENT(row, "load_balance"),
                PERCENT(row, "communication"));
        if (get(row, "transfer"))
            fprintf(printer->stream, " = serialisation %.0f%% x transfer %.0f%%",
                    PERCENT(row, "serialisation"), PERCENT(row, "transfer"));
        fputc('\n', printer->stream);
    }
}

static void print_wait(const struct printer *printer, const json_t *row)
{
    /* A CUDA call has no line, so only the kernel tells its rows apart. */
    bool has_cause = strcmp(get_text(row, "kind"), "device") == 0 && *get_text(row, "cause.name");
    print_row(printer, "  %-27s %9s %8.0f  %s%s%s", get_text(row, "label"), TIME(row, "time_ns"),
              get_number(row, "cause.rank"), say_place(row).text, has_cause ? ", for " : "",
              has_cause ? say_place(get(row, "cause")).text : "");
}

static void print_region(const struct printer *printer, const json_t *row)
{
    print_row(printer, "%14.0f %9s %9s %8.0f%%  %s", get_number(row, "count"),
              TIME(row, "exclusive_ns"), TIME(row, "inclusive_ns"), PERCENT(row, "imbalance"),
              say_place(row).text);
}

static void print_on_path(const struct printer *printer, const json_t *row)
{
    print_row(printer, "%24s %8.0f%%  %s", TIME(row, "time_ns"),
              100 * ratio(get_number(row, "time_ns"),
                          get_number(printer->report, "critical_path.length_ns")),
              say_place(row).text);
}

static void print_task_type(const struct printer *printer, const json_t *row)
{
    print_row(printer, "%14.0f %9s %9s %9s  %s", get_number(row, "count"), TIME(row, "work_ns"),
              TIME(row, "mean_ns"), TIME(row, "longest_ns"), say_place(row).text);
}

static void print_device_row(const struct printer *printer, const json_t *row, const char *what)
{
    print_row(printer, "%14.0f %9s%c %-21s %s; rank %.0f, %s", get_number(row, "count"),
              TIME(row, "time_ns"), json_is_true(get(row, "host_observed")) ? '*' : ' ', what,
              say_place(row).text, get_number(row, "rank"), get_text(row, "device"));
}

static void print_kernel(const struct printer *printer, const json_t *row)
{
    print_device_row(printer, row, get_text(row, "mode"));
}

static void print_transfer(const struct printer *printer, const json_t *row)
{
    g_autofree char *what = g_strdup_printf(
        "%s %s", say_bytes(get_number(row, "bytes")).text,
        strcmp(get_text(row, "direction"), "to_device") == 0 ? "to device" : "from device");
    print_device_row(printer, row, what);
}

/* Rows on one screen, without and with devices. */
static const struct {
    const char *key, *heading;
    void (*print)(const struct printer *, const json_t *);
    size_t rows[2];
} tables[] = {
    {"waits", "Wait states                        time  by rank  where", print_wait, {4, 2}},
    {"critical_path.regions", "Critical path       time     share", print_on_path, {3, 2}},
    {"regions", "Regions  count exclusive inclusive imbalance", print_region, {8, 3}},
    {"call_sites", "Sites    count exclusive inclusive imbalance", print_region, {0, 0}},
    {"task_types", "Tasks    count      work      mean   longest", print_task_type, {0, 0}},
    {"kernels",
     "Kernels  count      time  mode                  (* host-observed)",
     print_kernel,
     {3, 3}},
    {"transfers", "Copies   count      time", print_transfer, {3, 3}},
};

void print_text(FILE *stream, const json_t *report, bool all_rows)
{
    const struct printer printer = {stream, report, all_rows};
    print_findings(&printer);
    print_counts(&printer);
    print_efficiency(&printer);
    bool has_devices =
        json_array_size(get(report, "kernels")) || json_array_size(get(report, "transfers"));
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        const json_t *rows = get(report, tables[i].key);
        size_t count = rows_shown(&printer, rows, tables[i].rows[has_devices]);
        if (count)
            fprintf(stream, "\n%s", tables[i].heading);
        if (count && count < json_array_size(rows))
            fprintf(stream, "  (%zu of %zu; see --all)", count, json_array_size(rows));
        if (count)
            fputc('\n', stream);
        for (size_t row = 0; row < count; row++)
            tables[i].print(&printer, json_array_get(rows, row));
    }
}

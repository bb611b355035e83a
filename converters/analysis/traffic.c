/* Messages: their fates, their sizes, and who sent how much to whom. */
#include "converters/analysis/analysis.h"

/* With more ranks, neighbours share a row and a column of the matrix. */
#define MATRIX_SIDE 256
#define SIZE_CLASSES 65

struct volume {
    uint64_t messages, bytes;
};

struct traffic {
    struct volume fates[MESSAGE_OUTSIDE + 1];
    struct volume sizes[SIZE_CLASSES]; /* by the number of bits in the size */
    struct volume *matrix;
    uint32_t side, ranks_per_cell;
};

static void add(struct volume *volume, const struct message *message)
{
    volume->messages++;
    volume->bytes += message->bytes;
}

static void on_message(void *context, const struct thread *thread, const struct message *message)
{
    struct traffic *traffic = context;
    add(&traffic->fates[message->fate], message);
    if (message->fate != MESSAGE_MATCHED)
        return;
    add(&traffic->sizes[message->bytes ? 64 - __builtin_clzll(message->bytes) : 0], message);
    add(&traffic->matrix[message->sender->rank / traffic->ranks_per_cell * traffic->side +
                         message->receiver->rank / traffic->ranks_per_cell],
        message);
}

static void *start(struct analysis *analysis)
{
    struct traffic *traffic = g_new0(struct traffic, 1);
    uint32_t ranks = MAX(analysis->model->ranks, 1);
    traffic->ranks_per_cell = (ranks - 1) / MATRIX_SIDE + 1;
    traffic->side = (ranks - 1) / traffic->ranks_per_cell + 1;
    traffic->matrix = g_new0(struct volume, traffic->side * traffic->side);
    model_observe(analysis->model, &(struct observer){.message = on_message}, traffic);
    return traffic;
}

static json_t *append_volume(json_t *rows, struct volume volume)
{
    json_t *row = json_object();
    put_integer(row, "messages", volume.messages);
    put_integer(row, "bytes", volume.bytes);
    json_array_append_new(rows, row);
    return row;
}

static void describe_matrix(const struct traffic *traffic, json_t *matrix)
{
    json_t *cells = json_array();
    for (uint32_t i = 0; i < traffic->side * traffic->side; i++) {
        if (!traffic->matrix[i].messages)
            continue;
        json_t *cell = append_volume(cells, traffic->matrix[i]);
        put_integer(cell, "sender", i / traffic->side * traffic->ranks_per_cell);
        put_integer(cell, "receiver", i % traffic->side * traffic->ranks_per_cell);
    }
    put_integer(matrix, "side", traffic->side);
    put_integer(matrix, "ranks_per_cell", traffic->ranks_per_cell);
    json_object_set_new(matrix, "cells", cells);
}

static json_t *describe_sizes(const struct traffic *traffic)
{
    json_t *rows = json_array();
    for (unsigned bits = 0; bits < SIZE_CLASSES; bits++)
        if (traffic->sizes[bits].messages)
            put_integer(append_volume(rows, traffic->sizes[bits]), "from_bytes",
                        bits ? UINT64_C(1) << (bits - 1) : 0);
    return rows;
}

static void finish(void *unit, json_t *report)
{
    g_autofree struct traffic *traffic = unit;
    if (report) {
        json_t *messages = section(report, "messages");
        put_integer(messages, "matched", traffic->fates[MESSAGE_MATCHED].messages);
        put_integer(messages, "unmatched", traffic->fates[MESSAGE_UNMATCHED].messages);
        put_integer(messages, "bytes", traffic->fates[MESSAGE_MATCHED].bytes);
        put_integer(messages, "paused", traffic->fates[MESSAGE_PAUSED].messages);
        put_integer(messages, "cancelled", traffic->fates[MESSAGE_CANCELLED].messages);
        json_object_set_new(report, "message_sizes", describe_sizes(traffic));
        describe_matrix(traffic, section(report, "matrix"));
    }
    g_free(traffic->matrix);
}

const struct unit traffic_unit = {start, finish};

/* The tables of `weft export`. */
#pragma once

#include "libtrace/model/model.h"

#include <stdio.h>

struct exporter {
    const struct model *model;
    FILE *stream;
    GString *row;
    uint64_t *teams; /* of each thread, since its status last changed */
};

struct table {
    const char *name;
    const char *first_line;
    struct observer observer;                  /* its context is the exporter */
    void (*finish)(struct exporter *exporter); /* optional */
};

extern const struct table states_table, messages_table, tasks_table, dependences_table,
    device_ops_table, regions_table, teams_table, graph_table;

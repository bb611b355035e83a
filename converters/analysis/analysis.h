/* The analyses behind `weft report` and `weft compare`. Each unit observes the model during its one
 * run, and then adds its part to a JSON object, from which the text and the page are made. */
#pragma once

#include "converters/input.h"

#include <jansson.h>

struct analysis {
    struct model *model;
    const char *region; /* the user region to measure, or nullptr */
    bool wants_timeline;
    /* Units that later ones build on. */
    struct scope *scope;
    struct journey *journey;
    struct waits *waits;
    GError *error; /* of a unit that cannot finish */
};

struct unit {
    void *(*start)(struct analysis *analysis);
    /* Frees the unit. `report` is nullptr after a failed run. Units finish in reverse order. */
    void (*finish)(void *unit, json_t *report);
};

/* Runs all units on an open input. nullptr on failure. */
json_t *analyse(struct input *input, const char *region, bool wants_timeline, GError **error);

/* Adds "findings" and "notes" to a report that has all else. */
void add_findings(json_t *report);

/* A member that is an object; it is added if it is missing. */
json_t *section(json_t *object, const char *key);
void put_integer(json_t *object, const char *key, uint64_t value);
/* 0 for 0 / 0. */
double ratio(double part, double whole);
void put_ratio(json_t *object, const char *key, double part, double whole);
/* An object with the region's name, file, line and function. The region may be nullptr. */
json_t *place_of(const struct region *region);
/* Puts the rows in descending order of an integer, keeping the order of equal ones. */
void sort_rows(json_t *rows, const char *key);

/* Reading a report: the path is like "tasks.created". What is missing gives nullptr, 0 or "". */
json_t *get(const json_t *object, const char *path);
double get_number(const json_t *object, const char *path);
const char *get_text(const json_t *object, const char *path);

#define JSON_MARK "\"schema\": "
void print_json(FILE *stream, const json_t *value);

#define REGION_OPTION(text)                                                                      \
    {"region", 0, 0, G_OPTION_ARG_STRING, text, "Measure only the time inside this user region", \
     "NAME"}

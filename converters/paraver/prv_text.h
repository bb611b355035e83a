/* Prints the timeline's records as the lines of a .prv file. */
#pragma once

#include "libtrace/workers/workers.h"

#include <stdint.h>

/* A record is its kind, then the line's fields from the place on. Numbers are varints, later times
 * count from the record's own, and an event's type is an event_type. */
enum record_kind {
    RECORD_STATE = '1',
    RECORD_EVENTS = '2',
    RECORD_LINE = '3',
    /* Events, with a struct prv_opening between the kind and the place. */
    RECORD_OPENING,
};

/* A state that begins with a line of events. One record for both is less to sort. */
struct __attribute__((packed, may_alias)) prv_opening {
    uint32_t duration; /* 0 if the state has a record of its own */
    uint8_t state;
};

/* A row's CPU, application, task and thread, as text and its length. Where that would swell the
 * spool, the length is 0 and all but the application follow as varints. */
struct prv_place {
    uint8_t length;
    uint8_t bytes[15];
};
#define LONGEST_PLACE_TEXT 11

worker_job prv_render_job;
/* The time by which a printed record is sorted. */
uint64_t prv_time_of_line(const char *line);

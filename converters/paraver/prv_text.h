/* Prints the timeline's records as the lines of a .prv file. */
#pragma once

#include "converters/paraver/layout.h"
#include "libtrace/workers/workers.h"

/* A record is its kind, then the line's fields from the place on. A place is ready text. Numbers
 * are varints, later times count from the record's own, and an event's type is an event_type. */
enum record_kind {
    RECORD_STATE = '1',
    RECORD_EVENTS = '2',
    RECORD_LINE = '3',
};

/* A place's first byte is its size, and stands where the text has a colon. */
#define PLACE_TEXT_SIZE 24
void prv_print_place(char text[PLACE_TEXT_SIZE], struct place place);

worker_job prv_render_job;

/* Writes an OTF2 archive, DIRECTORY/traces.otf2: first the events, then the definitions. */
#pragma once

#include "libtrace/archive/definitions.h"
#include "libtrace/archive/otf2_errors.h"

#define ARCHIVE_ANCHOR "traces.otf2"

struct archive_writer;

/* Fails if the directory holds anything but an archive that has this property of weft's. */
MUST_CHECK bool archive_check_replaceable(const char *directory, const char *property,
                                          GError **error);

/* The directory may exist, but holds no archive. End with archive_finish() or archive_abandon(). */
struct archive_writer *archive_create(const char *directory, GError **error);
void archive_set_property(struct archive_writer *archive, const char *name, const char *value);

/* For a location that is written through event_file.h. */
char *archive_events_path(const struct archive_writer *archive, uint64_t location);

/* Threads may write different locations at once. An open location takes up to 4.25 MiB and a file
 * descriptor. Once an OTF2_EvtWriter call has failed, write no more to that location: libotf2
 * would use freed memory. Closing it, on the thread that wrote, then reports the cause. */
OTF2_EvtWriter *archive_open_events(struct archive_writer *archive, uint64_t location,
                                    GError **error);
MUST_CHECK bool archive_close_events(struct archive_writer *archive, OTF2_EvtWriter *events,
                                     uint64_t *count, GError **error);

/* Writes a location's mapping tables and clock offsets. Neighbours in `locations` that belong to
 * one location group share them, so it is called for the first of them only. */
typedef OTF2_ErrorCode local_definer(void *context, const struct def_location *location,
                                     OTF2_DefWriter *writer);
void archive_define_locally(struct archive_writer *archive, local_definer *define, void *context);

/* Writes the definitions and the anchor. A location without an event file gets an empty one.
 * Frees the writer, also on failure. */
MUST_CHECK bool archive_finish(struct archive_writer *archive,
                               const struct definitions *definitions, GError **error);
/* Frees the writer and leaves the directory for the caller to remove. */
void archive_abandon(struct archive_writer *archive);

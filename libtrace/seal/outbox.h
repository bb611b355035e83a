/* Events on their way into a location's file. Encoding and writing them is most of the sealer's
 * work, so the replay only queues them, and other threads, the scribes, call libotf2. */
#pragma once

#include "libtrace/archive/writer.h"
#include "libtrace/format/vocabulary.h"

/* The OTF2 records that the sealer writes, and how many numbers each takes. */
/* clang-format off */
#define OUTBOX_RECORDS(X) \
    X(Enter, 1) X(Leave, 1) X(MeasurementOnOff, 1) X(ProgramEnd, 1) \
    X(ParameterString, 2) X(ParameterUnsignedInt, 2) \
    X(ThreadFork, 2) X(ThreadJoin, 1) X(ThreadTeamBegin, 1) X(ThreadTeamEnd, 1) \
    X(ThreadTaskCreate, 3) X(ThreadTaskSwitch, 3) X(ThreadTaskComplete, 3) \
    X(ThreadAcquireLock, 3) X(ThreadReleaseLock, 3) \
    X(MpiSend, 4) X(MpiRecv, 4) X(MpiIsend, 5) X(MpiIsendComplete, 1) \
    X(MpiIrecvRequest, 1) X(MpiIrecv, 5) X(MpiRequestCancelled, 1) \
    X(MpiCollectiveBegin, 0) X(MpiCollectiveEnd, 5) X(CommCreate, 1) X(CommDestroy, 1) \
    X(NonBlockingCollectiveRequest, 1) X(NonBlockingCollectiveComplete, 6) \
    X(RmaWinCreate, 1) X(RmaWinDestroy, 1) X(RmaCollectiveBegin, 0) X(RmaCollectiveEnd, 6) \
    X(RmaPut, 4) X(RmaGet, 4) X(RmaAtomic, 6) X(RmaSync, 3) X(RmaGroupSync, 3) \
    X(RmaOpCompleteBlocking, 2) X(RmaOpCompleteNonBlocking, 2) \
    X(RmaRequestLock, 4) X(RmaReleaseLock, 3) \
    X(IoCreateHandle, 4) X(IoDestroyHandle, 1) X(IoDeleteFile, 2) X(IoSeek, 4) \
    X(IoOperationBegin, 5) X(IoOperationIssued, 2) X(IoOperationComplete, 3)
/* Attribute: an enum attribute and a value's bits, for the next record.
 * Metric: a metric of one member, its OTF2 type, and the value's bits.
 * ProgramBegin: the address of the name's and the arguments' strings, and their number. */
#define OUTBOX_ENTRIES(X) OUTBOX_RECORDS(X) X(Attribute, 2) X(Metric, 3) X(ProgramBegin, 2)
/* clang-format on */

#define AS_KIND(name, numbers) ENTRY_##name,
#define AS_LENGTH(name, numbers) ENTRY_NUMBERS_##name = numbers,
enum entry_kind {
    OUTBOX_ENTRIES(AS_KIND)
};
enum {
    OUTBOX_ENTRIES(AS_LENGTH)
};
#undef AS_KIND
#undef AS_LENGTH

/* An entry is a word with its kind and its time since `start`, and then its numbers. */
struct outbox {
    uint64_t *at, *end;
    uint64_t start;
    struct destination *destination; /* NULL once closed; entries are then dropped */
};

struct scribes *scribes_new(struct archive_writer *archive);
/* All outboxes are closed. */
void scribes_free(struct scribes *scribes);

/* After a failure the outbox is closed. */
bool outbox_open(struct outbox *outbox, struct scribes *scribes, uint64_t location, GError **error);
/* Waits until all is written, and reports the first failure. */
MUST_CHECK bool outbox_close(struct outbox *outbox, uint64_t *events, GError **error);
bool outbox_make_room(struct outbox *outbox, uint64_t time);

/* Times never go back. `words[0]` stands in for the first word. */
static inline void outbox_put(struct outbox *outbox, enum entry_kind kind, uint64_t time,
                              const uint64_t *words, size_t count)
{
    if (G_UNLIKELY(outbox->at >= outbox->end) && !outbox_make_room(outbox, time))
        return;
    uint64_t *at = outbox->at;
    outbox->at += count;
    at[0] = (time - outbox->start) << 8 | kind;
#pragma GCC unroll 8
    for (size_t i = 1; i < count; i++)
        at[i] = words[i];
}

#define OUTBOX_PUT(outbox, name, time, ...)                                                 \
    do {                                                                                    \
        const uint64_t entry[] = {0, __VA_ARGS__};                                          \
        _Static_assert(G_N_ELEMENTS(entry) == 1 + ENTRY_NUMBERS_##name, "wrong arguments"); \
        outbox_put(outbox, ENTRY_##name, time, entry, G_N_ELEMENTS(entry));                 \
    } while (0)

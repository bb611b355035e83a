/* The kinds of record in a journal, one row each: number, name, FIXED or TAILED, and the fields.
 * From a row follow `struct record_NAME`, `RECORD_NAME`, its size, and the call of the sealer's
 * `seal_NAME`. A TAILED record is followed by `tail_size` bytes. Journals store the numbers. */
#pragma once

#include "libtrace/journal/records_device.h"
#include "libtrace/journal/records_mpi.h"
#include "libtrace/journal/records_openmp.h"

#include <stdint.h>

/* A code address, numbered at its first use. 0 is an unknown place. */
typedef uint16_t site_id;

#define RECORD_TAIL_LIMIT 32768
#define THREAD_LIMIT 65535

/* clang-format off */
#define CORE_RECORDS(X) \
    /* In the definition lane. */ \
    X(1,  clock_pair,   FIXED,  uint64_t nanoseconds;) \
    X(2,  argument,     TAILED, uint8_t part;) \
    X(3,  object,       TAILED, uint16_t object; uint8_t build_id_size; /* tail: build id, path */ \
                                uint64_t file_size; int64_t modified;) \
    X(4,  site,         FIXED,  site_id site; uint16_t object; uint64_t offset;) \
    X(5,  name,         TAILED, uint32_t name;) \
    X(6,  record_cost,  FIXED,  uint32_t ticks_per_thousand;) \
    /* In a thread's lane. 7 and 12 are in layout.h. */ \
    X(8,  thread_begin, TAILED, uint16_t index;) /* tail: the bit mask of its CPUs */ \
    X(9,  thread_exit,  FIXED,  uint8_t unused;) \
    X(10, cpu,          FIXED,  uint32_t cpu;) \
    X(11, exit,         FIXED,  uint8_t unused;) \
    X(13, measurement,  FIXED,  uint8_t on;) \
    X(14, user_begin,   FIXED,  uint32_t name, file, line;) \
    X(15, user_end,     FIXED,  uint32_t name;) \
    X(16, user_value,   FIXED,  uint32_t name; double value;) \
    X(17, user_label,   FIXED,  uint32_t name;)
/* clang-format on */

#define RECORDS(X) CORE_RECORDS(X) OPENMP_RECORDS(X) MPI_RECORDS(X) DEVICE_RECORDS(X)

#define RECORD_PREFIX_FIXED
#define RECORD_PREFIX_TAILED uint16_t tail_size;
#define AS_RECORD(number, name, shape, ...)                   \
    enum {                                                    \
        RECORD_##name = number                                \
    };                                                        \
    struct __attribute__((packed, may_alias)) record_##name { \
        RECORD_PREFIX_##shape __VA_ARGS__                     \
    };
RECORDS(AS_RECORD)
#undef AS_RECORD

/* What a worker_again stands for. */
static inline struct record_worker_begin begin_after(struct record_worker_begin last)
{
    last.number = next_team_number(last.number);
    return last;
}

/* The tail of a TAILED record. */
#define RECORD_TAIL(record) ((const void *)((record) + 1))

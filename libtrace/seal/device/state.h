/* What the files of the sealer's device part share. */
#pragma once

#include "libtrace/seal/sealer.h"

/* The values of weft::kernel_mode. LLVM's images use the same numbers for the middle three. */
enum kernel_mode {
    MODE_UNKNOWN,
    MODE_GENERIC,
    MODE_SPMD,
    MODE_GENERIC_SPMD,
    MODE_HOST,
};

/* Tags in the cache of regions. */
enum {
    TAG_CUDA_CALL = FRAME_DEVICE,
    TAG_CUDA_KERNEL = 2 * FRAME_DEVICE,
    TAG_KERNEL,
    TAG_MEMORY,
};

struct device {
    char *name;
    bool is_host, is_timed; /* is_timed: by CUPTI */
    uint32_t group;         /* DEF_NONE until it has worked */
    GPtrArray *streams;
    GHashTable *modes;     /* by the kernel's symbol */
    struct id_map kernels; /* by site: its mode + 1, as a cache */
    /* Its memory. */
    struct id_map allocations; /* address to bytes */
    uint64_t bytes_in_use;
    struct seal_thread *counter;
    uint32_t metric;
};

struct operation {
    uint64_t id, task;
    uint64_t begin, end;
    uint64_t address, bytes;
    struct device *device;
    uint32_t region, teams, threads;
    uint8_t work, mode;
    bool is_device_timed, is_cut;
};

struct device_seal_thread {
    GArray *open;    /* operations that have begun, innermost last */
    uint32_t member; /* in the window's Comm, or DEF_NONE */
};

struct device_sealer {
    GPtrArray *devices;
    struct id_map by_number, by_gpu;
    struct id_map kernel_symbols; /* by site */
    uint64_t operations;
    uint32_t locations;
    bool has_cuda_paradigm;
    uint32_t window;
    GArray *window_members;
    struct activities *activities;
    bool has_call_without_work, has_lost_activities;
};

/* device.c */

/* Both define the device if it is new. */
struct device *device_with_number(struct sealer *sealer, uint16_t number);
struct device *device_of_gpu(struct sealer *sealer, uint16_t gpu);
struct device_seal_thread *device_state_of(struct seal_thread *thread);
struct seal_thread *device_add_location(struct sealer *sealer, struct device *device,
                                        OTF2_LocationType type, const char *name);

/* kernels.c */

uint32_t kernel_region(struct sealer *sealer, site_id kernel, site_id construct);
enum kernel_mode kernel_mode_on(struct sealer *sealer, struct device *device, site_id kernel);

/* operations.c */

/* Numbers the operation and writes its launch on the thread. */
void operation_launch(struct seal_thread *thread, struct operation *operation);
/* The innermost operation that the thread has begun and not ended, or nullptr. */
struct operation *operation_in_progress(const struct seal_thread *thread);
/* Ends the operations that the thread had begun when recording ended. */
void operations_cut(struct seal_thread *thread);

/* streams.c */

/* Writes an operation that the thread has issued. */
void stream_write(struct seal_thread *issuer, const struct operation *operation);
void streams_finish(struct sealer *sealer);

/* memory.c */

void memory_allocate(struct device *device, uint64_t address, uint64_t bytes);
/* Returns the allocation's size, or 0 if it is unknown. */
uint64_t memory_free(struct device *device, uint64_t address);
void memory_write(struct sealer *sealer, struct device *device, uint64_t time);

/* cuda.c */

/* Marks the trace as cut if some of a GPU's work may be missing. */
void cuda_finish(struct sealer *sealer);

/* activities.c */

struct activities *activities_new(const struct journal *journal);
void activities_free(struct activities *activities);
/* Takes a call's activities, earliest first; nullptr for none. Calls come in nearly rising order.
 */
GArray *activities_take(struct sealer *sealer, uint32_t correlation);

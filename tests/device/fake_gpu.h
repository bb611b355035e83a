/* A stand-in for NVIDIA's driver and for CUPTI, in one library that goes by both names. It runs no
 * kernel. Work takes a fixed time on its stream, and is printed as facts. */
#pragma once

#include <stdint.h>

#define FAKE_GPUS 2

enum fake_work {
    FAKE_KERNEL,
    FAKE_TO_DEVICE,
    FAKE_TO_HOST,
    FAKE_TO_PEER,
};

struct fake_activity {
    enum fake_work work;
    uint32_t correlation, gpu, peer;
    uint64_t start, end, bytes;
    const char *name;
    int32_t blocks, threads;
};

/* The GPU of the calling thread's context. */
extern thread_local uint32_t fake_current_gpu;

/* What the driver tells CUPTI. Entering returns the call's correlation number. */
uint32_t fake_enter(const char *function);
void fake_leave(const char *function, uint32_t correlation);
void fake_report(struct fake_activity activity);

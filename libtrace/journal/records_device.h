/* The journal's device records, numbers 192 to 223. records.h explains the columns. */
#pragma once

enum device_work {
    WORK_KERNEL,
    WORK_COPY_IN, /* also from another device */
    WORK_COPY_OUT,
    WORK_ALLOCATE,
    WORK_FREE,
};

/* A `device` is an OpenMP device number. A `gpu` is CUDA's number, or this. */
#define NO_GPU 0xffff

/* clang-format off */
#define DEVICE_RECORDS(X) \
    /* In the definition lane. */ \
    X(192, device,          TAILED, uint16_t device, gpu;) /* tail: its type */ \
    X(193, kernel,          TAILED, site_id kernel;) /* tail: its symbol */ \
    X(194, kernel_mode,     TAILED, uint16_t device; uint8_t mode;) /* tail: the kernel's symbol */ \
    X(195, source,          TAILED, site_id site;) /* tail: ";file;function;line;column;;" */ \
    /* What the GPU did for the call with that correlation number. Times are nanoseconds. */ \
    X(196, gpu_activity,    FIXED,  uint32_t correlation, name, teams, threads; \
                                    uint64_t start, end, bytes; uint16_t gpu; uint8_t work;) \
    X(197, gpu_loss,        FIXED,  uint8_t unused;) /* CUPTI has dropped some of those */ \
    /* In a thread's lane. A target construct or memory routine; scope_end ends it. */ \
    X(200, offload_begin,   FIXED,  uint8_t construct; site_id site;) \
    X(201, kernel_begin,    FIXED,  uint16_t device; site_id kernel; uint32_t teams, threads;) \
    /* The address is the host's for a copy, and the device's for WORK_FREE. */ \
    X(202, data_begin,      FIXED,  uint16_t device; uint8_t work; uint64_t address, bytes;) \
    X(203, operation_end,   FIXED,  uint64_t allocated;) \
    /* An allocation in a pause, or with no bytes a deletion. It keeps the later totals right. */ \
    X(204, paused_memory,   FIXED,  uint16_t device; uint64_t address, bytes;) \
    /* A CUDA call that the program makes itself. */ \
    X(205, cuda_begin,      FIXED,  uint32_t name;) \
    X(206, cuda_end,        FIXED,  uint8_t unused;) \
    /* Inside such a call or an operation: the thread hands work to a GPU. */ \
    X(207, gpu_call,        FIXED,  uint32_t correlation;)
/* clang-format on */

/* What the parts of the offload collector share. OMPT tells what a device does; the wrappers of
 * the runtime's entry points add what it omits: the kernel's name and the source line. */
#pragma once

#include "libruntime/openmp/ompt.h"

#pragma GCC visibility push(hidden)

/* The call into the offload runtime that this thread is in. Calls nest, since a host device runs
 * its kernel on the calling thread. */
struct offload_call {
    bool is_wrapped, is_routine;
    bool is_open, is_recorded; /* its region */
    bool is_operating;         /* between the begin and end of a recorded operation */
    uint8_t construct;
    uint16_t device;
    site_id site, kernel;
    uint32_t threads; /* 0 where the runtime chooses */
};
extern thread_local struct offload_call offload_call;
/* The object that holds the offload runtime, once it has a device. */
extern struct loaded_object offload_runtime;

/* Ends the region of the current call, if it has begun. */
void offload_close(void);

/* The collector's callback for an event, or nullptr. */
ompt_callback_t offload_callback(ompt_callbacks_t event);

/* Defines the execution mode of each kernel in a device's ELF image. */
void image_define_modes(uint16_t device, const void *bytes, size_t size);

#pragma GCC visibility pop

/* Times NVIDIA GPUs on the device, through CUPTI. */
#pragma once

#include <stdint.h>

#pragma GCC visibility push(hidden)

/* Starts timing, the first time. Returns CUDA's number of this thread's GPU, or else NO_GPU. */
uint16_t gpu_attach(void);
/* Collects the records of finished work. */
void gpu_flush(void);

#pragma GCC visibility pop

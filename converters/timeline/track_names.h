#pragma once

#include "libtrace/model/model.h"

/* The values of weft::kernel_mode. 0 is unknown. */
#define KERNEL_MODE_COUNT 5

/* Such as "thread 2", "thread 9 (helper)" or a device's name and its stream's. The caller frees. */
char *track_name(const struct model *model, const struct thread *thread);

/* A metric's name with its unit. The caller frees it. */
char *metric_name(const struct model *model, uint32_t member);

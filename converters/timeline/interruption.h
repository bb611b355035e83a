/* A draft of gigabytes would otherwise lie hidden until the next conversion. */
#pragma once

#include "libtrace/archive/publish.h"

/* From now on, a signal that ends the process first removes this draft of a single file. */
void interruption_watch(const struct draft *draft);
void interruption_forget(const struct draft *draft);

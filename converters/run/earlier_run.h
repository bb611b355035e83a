/* A second run into a directory moves the older trace aside. */
#pragma once

#include "libruntime/launcher/watch.h"

/* Does nothing unless this rank has opened the run. Tells the user where the older trace is. */
void move_earlier_run_aside(const struct watch *watch);

/* One line on a terminal that says how far long work has come. A batch log gets nothing. */
#pragma once

/* The line appears once a second has passed since the first call. One thread at a time. */
void progress_show(const char *activity, double share);
/* Call before printing anything else. */
void progress_hide(void);

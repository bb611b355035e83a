/* The journal's device records, numbers 192 to 223. records.h explains the columns. */
#pragma once

#define DEVICE_RECORDS(X)

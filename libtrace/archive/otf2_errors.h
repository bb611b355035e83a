/* libotf2 prints its errors, and returns only some of them. This keeps the first one of each
 * thread instead. Opening or creating an archive turns it on. */
#pragma once

#include "libtrace/support/failure.h"

#include <otf2/otf2.h>

void otf2_capture_errors(void);

/* True if the code is success and libotf2 has reported nothing on this thread since the last
 * check. Otherwise the error reads "path: cause". */
MUST_CHECK bool otf2_check(OTF2_ErrorCode code, const char *path, GError **error);

/* Forgets what was reported, after a call that is allowed to fail. */
void otf2_forget_error(void);

/* libotf2 reads on past the end of a file that was cut short, so look for the end mark first. */
MUST_CHECK bool otf2_check_whole(const char *path, GError **error);

/* Pausing and resuming, for the whole process. What began before a pause is recorded to its end;
 * what begins during one is left out. */
#pragma once

void set_recording(bool on);

/* Registers a function that the resuming thread calls once recording is on again. */
#define ON_RESUME(function)                                                                        \
    __attribute__((used, section("weft_on_resume"))) static void (*const function##_entry)(void) = \
        function

#include "libruntime/pause.h"

#include "libruntime/thread.h"

extern void (*const __start_weft_on_resume[])(void) __attribute__((visibility("hidden")));
extern void (*const __stop_weft_on_resume[])(void) __attribute__((visibility("hidden")));

void set_recording(bool on)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (!recorder_start())
        return;
    pthread_mutex_lock(&lock);
    bool changes = recorder.enabled && on != (recorder.recording != 0);
    /* In this order no thread begins anything between the two notes. */
    if (changes && !on)
        recorder.recording = 0;
    if (changes)
        NOTE(measurement, thread_observe(), on);
    if (changes && on)
        recorder.recording = recorder.enabled;
    pthread_mutex_unlock(&lock);

    for (void (*const *hook)(void) = __start_weft_on_resume;
         changes && on && hook != __stop_weft_on_resume; hook++)
        (*hook)();
}

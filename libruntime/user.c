/* The other side of weft.h. */
#include "libruntime/include/weft.h"

#include "libruntime/names.h"
#include "libruntime/pause.h"
#include "libruntime/thread.h"

/* One bit for each open region, innermost lowest: it began in a pause. */
static thread_local uint64_t regions_left_out;

static bool is_recording_marks(void)
{
    return LIKELY(is_recording(GROUP_USER)) || (recorder_start() && is_recording(GROUP_USER));
}

static void region_begin(const char *name, const char *file, int line)
{
    bool recorded = is_recording_marks();
    regions_left_out = regions_left_out << 1 | !recorded;
    if (!recorded)
        return;
    uint32_t name_id = name_of(name), file_id = name_of(file);
    NOTE(user_begin, thread_observe(), name_id, file_id, (uint32_t)line);
}

static void region_end(const char *name)
{
    bool recorded = !(regions_left_out & 1) && is_enabled(GROUP_USER);
    regions_left_out >>= 1;
    if (!recorded)
        return;
    uint64_t clock = clock_now();
    NOTE(user_end, clock, name_of(name));
}

static void value(const char *name, double number)
{
    if (is_recording_marks())
        NOTE(user_value, thread_observe(), name_of(name), number);
}

static void task_label(const char *label)
{
    if (is_recording_marks())
        NOTE(user_label, clock_now(), name_of(label));
}

static void switch_recording(int on)
{
    set_recording(on);
}

EXPORT const struct weft_interface weft_interface_1 = {region_begin, region_end, value, task_label,
                                                       switch_recording};

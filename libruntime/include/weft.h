/* Marks of your own in a weft trace. There is nothing to link: in a run without weft each call
 * tests one pointer and does nothing. All calls are thread-safe, and names are copied. */
#ifndef WEFT_H
#define WEFT_H

#include <dlfcn.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Entries are only ever added at the end. */
struct weft_interface {
    void (*region_begin)(const char *name, const char *file, int line);
    void (*region_end)(const char *name);
    void (*value)(const char *name, double value);
    void (*task_label)(const char *label);
    void (*set_recording)(int on);
};

static inline const struct weft_interface *weft_interface_(void)
{
    static const struct weft_interface absent = {0, 0, 0, 0, 0}, *known;
    const struct weft_interface *found = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (!found) {
        /* The null handle is RTLD_DEFAULT, which strict language modes do not declare. */
        found = (const struct weft_interface *)dlsym((void *)0, "weft_interface_1");
        if (!found)
            dlerror();
        found = found ? found : &absent;
        __atomic_store_n(&known, found, __ATOMIC_RELAXED);
    }
    return found;
}

static inline void weft_region_begin_at(const char *name, const char *file, int line)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->region_begin)
        weft->region_begin(name, file, line);
}

/* A named region. It ends in the task in which it began, and regions nest. */
#define weft_region_begin(name) weft_region_begin_at(name, __FILE__, __LINE__)

static inline void weft_region_end(const char *name)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->region_end)
        weft->region_end(name);
}

/* The value that a quantity has on this thread from now on. */
static inline void weft_value(const char *name, double value)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->value)
        weft->value(name, value);
}

/* Names the running task. */
static inline void weft_task_label(const char *label)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->task_label)
        weft->task_label(label);
}

/* These two hold for the whole process. Pauses do not nest. */
static inline void weft_pause(void)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->set_recording)
        weft->set_recording(0);
}

static inline void weft_resume(void)
{
    const struct weft_interface *weft = weft_interface_();
    if (weft->set_recording)
        weft->set_recording(1);
}

#ifdef __cplusplus
}
#endif

#endif

#include "libruntime/sites.h"

#include "libruntime/clock.h"
#include "libruntime/objects.h"
#include "libtrace/support/keep_errno.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>

#define SLOT_MASK ((1u << SITE_SLOT_BITS) - 1)
#define OBJECT_LIMIT 4096

_Atomic uint64_t site_slots[1 << SITE_SLOT_BITS];
_Atomic unsigned dlclose_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned site_count;
/* Where each object with a site begins; 0 once it is unloaded. */
static _Atomic uintptr_t object_begins[OBJECT_LIMIT];
static _Atomic unsigned object_count;

static void define_object(const struct loaded_object *object, unsigned id)
{
    char tail[UINT8_MAX + PATH_MAX];
    const char *name = *object->name ? object->name : "/proc/self/exe";
    char *path = tail + object->build_id_size;
    if (object->build_id)
        memcpy(tail, object->build_id, object->build_id_size);
    if (!realpath(name, path))
        *stpncpy(path, *object->name ? name : program_invocation_name, PATH_MAX - 1) = '\0';
    struct stat status = {};
    stat(name, &status);
    DEFINE_TAILED(object, tail, object->build_id_size + strlen(path), .object = (uint16_t)id,
                  .build_id_size = (uint8_t)object->build_id_size,
                  .file_size = (uint64_t)status.st_size,
                  .modified = status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec);
}

static site_id define_site(uintptr_t address, const struct loaded_object *object)
{
    unsigned id = 0;
    while (id < object_count && object_begins[id] != object->begin)
        id++;
    site_id site = (site_id)++site_count;
    if (!object->begin || id == OBJECT_LIMIT)
        return 0;
    if (id == object_count) {
        object_begins[id] = object->begin;
        object_count++;
        define_object(object, id);
    }
    DEFINE(site, site, (uint16_t)id, address - object->base);
    return site;
}

static _Atomic uint64_t *probe(uintptr_t address)
{
    unsigned at = site_home(address);
    for (uint64_t slot; (slot = site_slots[at]) && slot >> 16 != address;)
        at = (at + 1) & SLOT_MASK;
    return &site_slots[at];
}

site_id site_find_or_define(uintptr_t address)
{
    uint64_t slot = *probe(address);
    if (slot >> 16 == address)
        return (site_id)slot;
    if (!address || address >> 48 || site_count == UINT16_MAX || !recorder.journal.header)
        return 0;

    KEEP_ERRNO;
    struct loaded_object object = {};
    object_containing(address, &object);
    pthread_mutex_lock(&lock);
    _Atomic uint64_t *place = probe(address);
    if (!*place && site_count < UINT16_MAX)
        *place = (uint64_t)address << 16 | define_site(address, &object);
    slot = *place;
    pthread_mutex_unlock(&lock);
    return (site_id)slot;
}

static void forget_unloaded_objects(void)
{
    KEEP_ERRNO;
    for (unsigned id = 0; id < object_count; id++) {
        struct loaded_object object;
        uintptr_t begin = object_begins[id];
        if (!begin || object_containing(begin, &object))
            continue;
        pthread_mutex_lock(&lock);
        object_begins[id] = 0;
        for (unsigned at = 0; at <= SLOT_MASK; at++)
            if (site_slots[at])
                site_slots[at] = 0;
        pthread_mutex_unlock(&lock);
    }
}

/* The next plug-in may be loaded at the same addresses, and must not get this one's lines. */
EXPORT int dlclose(void *handle)
{
    static _Atomic(int (*)(void *)) real;
    if (!real)
        real = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
    int result = real(handle);
    dlclose_count++;
    if (recorder.journal.header)
        forget_unloaded_objects();
    return result;
}

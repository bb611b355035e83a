/* libgomp: the target constructs, as the host sees them. */
#include "libruntime/gomp/must_have.h"
#include "libruntime/gomp/tasks.h"

enum {
    TARGET_NOWAIT = 1 << 0,
    TARGET_EXITS = 1 << 1,
    DEVICE_HOST = -2,  /* from a false `if` clause */
    MAP_BY_VALUE = 13, /* the runtime hands the entry to the body as it is */
};

/* A region that runs on the host gets these before its own variables. */
enum {
    SLOT_RUNTIME,
    SLOT_BODY,
    SLOT_TASK,
    SLOT_COUNT,
};

IMPORT(int, omp_get_num_devices, "OMP_4.0", (void));

static void run_on_host(void *data)
{
    void **slots = data;
    struct frame frame = {.runtime = slots[SLOT_RUNTIME],
                          .body = (body_function)slots[SLOT_BODY],
                          .task = (uintptr_t)slots[SLOT_TASK]};
    thread_attach(OPENMP_THREAD_WORKER);
    task_begin(&frame);
    frame.body(slots + SLOT_COUNT);
    task_end(&frame);
}

/* A device finds its code by the body's address, so that cannot be replaced. And a queued target
 * task is discarded unseen when its taskgroup is cancelled. */
static bool can_follow_task(const struct runtime *runtime, int device, unsigned flags)
{
    return runtime->groups & GROUP_TASKS && !(flags & TARGET_NOWAIT && runtime->may_cancel) &&
           (device == DEVICE_HOST || REAL(runtime, omp_get_num_devices)() == 0);
}

static void *with_slots(const void *items, size_t count, size_t size)
{
    char *longer = must_have(calloc(SLOT_COUNT + count, size));
    if (count)
        memcpy(longer + SLOT_COUNT * size, items, count * size);
    return longer;
}

INTERPOSE(void, GOMP_target_ext, "GOMP_4.5", GROUP_DEVICES | GROUP_TASKS, BY_BODY,
          (int device, body_function body, size_t count, void **addresses, size_t *sizes,
           unsigned short *kinds, unsigned flags, void **depend, void **options),
          (device, body, count, addresses, sizes, kinds, flags, depend, options))
{
    GOMP_target_ext_type *real = REAL(call.runtime, GOMP_target_ext);
    site_id site = site_of_body(body);
    note_scope_begin(GROUP_DEVICES, CONSTRUCT_TARGET, site);
    if (can_follow_task(call.runtime, device, flags)) {
        bool is_deferred = flags & TARGET_NOWAIT && !current_frame()->is_final;
        addresses = with_slots(addresses, count, sizeof *addresses);
        sizes = with_slots(sizes, count, sizeof *sizes);
        kinds = with_slots(kinds, count, sizeof *kinds);
        for (int slot = 0; slot < SLOT_COUNT; slot++)
            kinds[slot] = MAP_BY_VALUE;
        addresses[SLOT_RUNTIME] = (void *)call.runtime;
        addresses[SLOT_BODY] = (void *)body;
        addresses[SLOT_TASK] = (void *)task_note_creation(
            call.runtime, site, TASK_TARGET | (is_deferred ? 0 : TASK_UNDEFERRED), depend);
        real(device, run_on_host, SLOT_COUNT + count, addresses, sizes, kinds, flags, depend,
             options);
        free(addresses);
        free(sizes);
        free(kinds);
    } else {
        real(device, body, count, addresses, sizes, kinds, flags, depend, options);
    }
    note_wait_end(CONSTRUCT_TARGET);
}

#define TIMED(name, construct, ...)                                     \
    {                                                                   \
        note_scope_begin(GROUP_DEVICES, construct, site_of_call(call)); \
        REAL(call.runtime, name)(__VA_ARGS__);                          \
        note_wait_end(construct);                                       \
    }

#define MAP_PARAMETERS \
    int device, size_t count, void **addresses, size_t *sizes, unsigned short *kinds
#define MAP_ARGUMENTS device, count, addresses, sizes, kinds

#define DATA_MOTION(name, construct)                                                           \
    INTERPOSE(void, name, "GOMP_4.5", GROUP_DEVICES, BY_CALLER,                                \
              (MAP_PARAMETERS, unsigned flags, void **depend), (MAP_ARGUMENTS, flags, depend)) \
    TIMED(name, construct, MAP_ARGUMENTS, flags, depend)

/* clang-format off */
DATA_MOTION(GOMP_target_update_ext, CONSTRUCT_TARGET_UPDATE)
DATA_MOTION(GOMP_target_enter_exit_data,
            flags & TARGET_EXITS ? CONSTRUCT_TARGET_EXIT_DATA : CONSTRUCT_TARGET_ENTER_DATA)

INTERPOSE(void, GOMP_target_data_ext, "GOMP_4.5", GROUP_DEVICES, BY_CALLER,
          (MAP_PARAMETERS), (MAP_ARGUMENTS))
TIMED(GOMP_target_data_ext, CONSTRUCT_TARGET_ENTER_DATA, MAP_ARGUMENTS)
INTERPOSE_PLAIN(void, GOMP_target_end_data, "GOMP_4.0", GROUP_DEVICES, BY_CALLER)
TIMED(GOMP_target_end_data, CONSTRUCT_TARGET_EXIT_DATA, )
/* clang-format on */

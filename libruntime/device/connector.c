/* Gives the offload runtime its callbacks where it cannot get them from the OpenMP runtime.
 *
 * It asks for them by opening "libomp.so" through LLVM's shared library, whose search path lacks
 * the program's rpath, and it stays silent if that fails. Then this library answers in its place.
 * Pointing it to the real runtime would start that runtime before `main`, earlier than untraced. */
#include "libruntime/device/offload.h"
#include "libtrace/support/keep_errno.h"

#include <dlfcn.h>

/* llvm::sys::DynamicLibrary::getPermanentLibrary(const char *, std::string *), and the object that
 * it returns the address of when it fails. */
#define LLVM_OPEN                                                                                \
    "_ZN4llvm3sys14DynamicLibrary19getPermanentLibraryEPKcPNSt7__cxx1112basic_stringIcSt11char_" \
    "traitsIcESaIcEEE"
#define LLVM_INVALID "_ZN4llvm3sys14DynamicLibrary7InvalidE"

static int get_callback(ompt_callbacks_t event, ompt_callback_t *callback)
{
    *callback = offload_callback(event);
    return *callback != nullptr;
}

static ompt_data_t *get_no_task(void)
{
    return nullptr;
}

static ompt_interface_fn_t lookup(const char *name)
{
    if (strcmp(name, "ompt_get_callback") == 0)
        return (ompt_interface_fn_t)get_callback;
    if (strcmp(name, "ompt_get_task_data") == 0 || strcmp(name, "ompt_get_target_task_data") == 0)
        return (ompt_interface_fn_t)get_no_task;
    return nullptr;
}

EXPORT void ompt_libomp_connect(ompt_start_tool_result_t *runtime);

void ompt_libomp_connect(ompt_start_tool_result_t *runtime)
{
    runtime->initialize(lookup, 0, nullptr);
}

/* A process can hold several versions of LLVM, so the caller's own dependences come first. */
static void *definition_for(const void *caller, const char *name)
{
    KEEP_ERRNO;
    struct loaded_object object;
    void *handle = object_containing((uintptr_t)caller, &object) && *object.name
                       ? dlopen(object.name, RTLD_LAZY | RTLD_NOLOAD)
                       : nullptr;
    void *found = handle ? dlsym(handle, name) : nullptr;
    if (handle)
        dlclose(handle);
    object_containing((uintptr_t)definition_for, &object);
    return found && !object_contains(&object, found) ? found : next_definition(name);
}

EXPORT void *llvm_open(const char *name, void *message) __asm__(LLVM_OPEN);

void *llvm_open(const char *name, void *message)
{
    const void *caller = __builtin_return_address(0);
    typeof(&llvm_open) wrapped = (typeof(&llvm_open))definition_for(caller, LLVM_OPEN);
    void *library = wrapped(name, message);
    struct loaded_object self;
    if (offload_call.is_wrapped && is_enabled(GROUP_DEVICES) && name &&
        strcmp(name, "libomp.so") == 0 && library == definition_for(caller, LLVM_INVALID) &&
        object_containing((uintptr_t)lookup, &self))
        return wrapped(self.name, message);
    return library;
}

#include "daemon/worker/library.h"

#include "proto/base/path.h"

#include <dlfcn.h>
#include <stdlib.h>

/* RTLD_DEEPBIND is not used, because it would bypass the worker's operator new. */
#define LOAD_MODE (RTLD_NOW | RTLD_LOCAL)

const char *library_load(struct arena *arena, const char *path, bool is_dependency,
                         struct library **library)
{
    *library = dlopen(path, LOAD_MODE);
    if (*library == NULL)
        return dlerror();
    /*
     * Check that a dependency's file name now leads to the library that was just loaded. The check
     * is skipped under LD_PRELOAD. Only a private daemon passes a preload on to a worker, and that
     * daemon's client wants the libraries that the preload brings in.
     */
    const void *by_name = dlopen(path_name(path), LOAD_MODE | RTLD_NOLOAD);
    if (is_dependency && by_name != NULL && by_name != *library && getenv("LD_PRELOAD") == NULL)
        return arena_printf(arena, "%s would be loaded from another place", path);
    return NULL;
}

library_fn *library_find(struct library *library, const char *name)
{
    const union {
        void *object;
        library_fn *function;
    } symbol = {.object = dlsym(library, name)};
    return symbol.function;
}

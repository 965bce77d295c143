/*
 * shaderd-loader BUILD LIBRARY...: the worker that loads a libshaderc. The libraries come in the
 * order that the dynamic linker lists them, after libshaderc itself.
 *
 * It is a program of its own, in C alone: a glslang or a libstdc++ that was already in the process
 * would take the place of the toolchain's.
 */
#include "build_config.h"
#include "daemon/worker/compile.h"
#include "daemon/worker/optimizer.h"
#include "daemon/worker/serve.h"
#include "proto/base/path.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { FIRST_LIBRARY = 2 };

/* Not RTLD_DEEPBIND, which would bypass our operator new. */
#define LOAD_MODE (RTLD_NOW | RTLD_LOCAL)

typedef void any_fn(void);

static _Noreturn void give_up(const char *subject, const char *problem)
{
    fprintf(stderr, "%s%s\n", subject, problem);
    exit(WORKER_EXIT_CANNOT_START);
}

static any_fn *find(void *library, const char *name, bool is_required)
{
    const union {
        void *object;
        any_fn *function;
    } symbol = {.object = dlsym(library, name)};
    if (symbol.object == NULL && is_required)
        give_up(name, " is missing");
    return symbol.function;
}

static void *load_libraries(int argc, char **argv)
{
    /* Only a private daemon passes on a preload. What that brings with it is the client's wish. */
    const bool is_preloaded = getenv("LD_PRELOAD") != NULL;
    void *handle = NULL;
    /* Last first, so that each finds what it needs already loaded, and searches for nothing. */
    for (int i = argc - 1; i >= FIRST_LIBRARY; i--) {
        handle = dlopen(argv[i], LOAD_MODE);
        if (handle == NULL)
            give_up(dlerror(), "");
        const void *by_name = dlopen(path_name(argv[i]), LOAD_MODE | RTLD_NOLOAD);
        if (i > FIRST_LIBRARY && by_name != NULL && by_name != handle && !is_preloaded)
            give_up(argv[i], " would be loaded from another place");
    }
    if (handle == NULL)
        give_up("no library", " was named");
    return handle;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    void *library = load_libraries(argc, argv);

    struct shaderc_api api = {0};
#define LOAD(name) api.name = (__typeof__(api.name))find(library, "shaderc_" #name, true);
#define LOAD_IF_THERE(type, name) api.name = (type *)find(library, "shaderc_" #name, false);
    SHADERC_FUNCTIONS(LOAD)
    SHADERC_NEWER_FUNCTIONS(LOAD_IF_THERE)
    optimizer_init((optimizer_run_fn *)find(library, OPTIMIZER_RUN_SYMBOL, false));
    return compile_serve(&api);
}

/*
 * shaderd-loader BUILD LIBRARY...: the worker that loads a libshaderc. The libraries come in the
 * order that the dynamic linker lists them, after libshaderc itself.
 *
 * It is a program of its own, in C alone: a glslang or a libstdc++ that was already in the process
 * would take the place of the toolchain's.
 */
#include "build_config.h"
#include "daemon/worker/compile.h"
#include "daemon/worker/library.h"
#include "daemon/worker/optimizer.h"
#include "daemon/worker/serve.h"

#include <stdio.h>
#include <stdlib.h>

enum { FIRST_LIBRARY = 2 };

static _Noreturn void give_up(const char *subject, const char *problem)
{
    fprintf(stderr, "%s%s\n", subject, problem);
    exit(WORKER_EXIT_CANNOT_START);
}

static library_fn *find(struct library *library, const char *name, bool is_required)
{
    library_fn *function = library_find(library, name);
    if (function == NULL && is_required)
        give_up(name, " is missing");
    return function;
}

static struct library *load_libraries(int argc, char **argv)
{
    struct arena arena = {0};
    struct library *library = NULL;
    /* Last first, so that each finds what it needs already loaded, and searches for nothing. */
    for (int i = argc - 1; i >= FIRST_LIBRARY; i--) {
        const char *problem = library_load(&arena, argv[i], i > FIRST_LIBRARY, &library);
        if (problem != NULL)
            give_up(problem, "");
    }
    if (library == NULL)
        give_up("no library", " was named");
    arena_close(&arena);
    return library;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    struct library *library = load_libraries(argc, argv);

    struct shaderc_api api = {0};
#define LOAD(name) api.name = (__typeof__(api.name))find(library, "shaderc_" #name, true);
#define LOAD_IF_THERE(type, name) api.name = (type *)find(library, "shaderc_" #name, false);
    SHADERC_FUNCTIONS(LOAD)
    SHADERC_NEWER_FUNCTIONS(LOAD_IF_THERE)
    optimizer_init((optimizer_run_fn *)find(library, OPTIMIZER_RUN_SYMBOL, false));
    return compile_serve(&api);
}

#include "daemon/worker/loading.h"

#include "proto/message.h"

#include <stdio.h>
#include <stdlib.h>

_Noreturn void loading_give_up(const char *subject, const char *problem)
{
    fprintf(stderr, "%s%s\n", subject, problem);
    exit(WORKER_EXIT_CANNOT_START);
}

static struct library *load(const char *path, bool is_dependency)
{
    struct arena arena = {0};
    struct library *library = NULL;
    const char *problem = library_load(&arena, path, is_dependency, &library);
    if (problem != NULL)
        loading_give_up(problem, "");
    arena_close(&arena);
    return library;
}

struct library *loading_open(const char *path, const struct strings *dependencies)
{
    /*
     * Load the last dependency first, so that each library finds its own dependencies already
     * loaded and searches for none.
     */
    for (size_t i = dependencies->count; i-- > 0;) {
        if (!text_equal(dependencies->items[i], path))
            load(dependencies->items[i], true);
    }
    return load(path, false);
}

struct library *loading_open_compiler(int argc, char **argv)
{
    if (argc < LOADING_FIRST_DEPENDENCY)
        loading_give_up("no library", " was named");
    const struct strings dependencies =
        strings_of_arguments(argc - LOADING_EXECUTABLE, argv + LOADING_EXECUTABLE);
    return loading_open(argv[LOADING_LIBRARY], &dependencies);
}

library_fn *loading_find(struct library *library, const char *name, bool is_required)
{
    library_fn *function = library_find(library, name);
    if (function == NULL && is_required)
        loading_give_up(name, " is missing");
    return function;
}

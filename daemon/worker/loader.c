/*
 * shaderd-loader BUILD_NAME LIBRARY...: the worker that loads a libshaderc. The first LIBRARY is
 * libshaderc, and the others follow in the order in which the dynamic linker lists them.
 *
 * The loader is a separate program, written only in C, because a glslang or a libstdc++ that was
 * already in the process would take the place of the toolchain's own.
 */
#include "build_config.h"
#include "daemon/worker/compile.h"
#include "daemon/worker/loading.h"
#include "daemon/worker/optimizer.h"
#include "daemon/worker/serve.h"

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    if (argc <= LOADING_LIBRARY)
        loading_give_up("no library", " was named");
    const struct strings dependencies =
        strings_of_arguments(argc - LOADING_LIBRARY, argv + LOADING_LIBRARY);
    struct library *library = loading_open(argv[LOADING_LIBRARY], &dependencies);

    struct shaderc_api api = {0};
#define LOAD(name) api.name = (__typeof__(api.name))loading_find(library, "shaderc_" #name, true);
#define LOAD_IF_THERE(type, name) api.name = (type *)loading_find(library, "shaderc_" #name, false);
    SHADERC_FUNCTIONS(LOAD)
    SHADERC_NEWER_FUNCTIONS(LOAD_IF_THERE)
    optimizer_init((optimizer_run_fn *)loading_find(library, OPTIMIZER_RUN_SYMBOL, false));
    return compile_serve(&api);
}

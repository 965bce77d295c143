/* shaderd-builtin: the worker that has libshaderc's static archives linked in. */
#include "build_config.h"
#include "daemon/worker/compile.h"
#include "daemon/worker/optimizer.h"
#include "daemon/worker/serve.h"

/*
 * The linker's --wrap option redirects libshaderc's call of the optimizer to optimizer_run(), and
 * binds the name below to the real function in SPIRV-Tools.
 */
optimizer_run_fn real_optimizer_run __asm__("__real_" OPTIMIZER_RUN_SYMBOL);

/*
 * With MinGW, the address of a missing weak function is not null, so it cannot be tested. The MinGW
 * build of shaderd uses Debian's libshaderc, which has none of the newer functions.
 */
#ifdef _WIN32
#define LINKED_WEAKLY(type, name) .name = NULL,
#else
#define LINKED_WEAKLY(type, name) .name = weak_##name,
#define DECLARE_WEAK(type, name) static type weak_##name __attribute__((weakref("shaderc_" #name)));
SHADERC_NEWER_FUNCTIONS(DECLARE_WEAK)
#endif

int main(int argc, char **argv)
{
#define LINKED(name) .name = shaderc_##name,
    const struct shaderc_api api = {SHADERC_FUNCTIONS(LINKED)
                                        SHADERC_NEWER_FUNCTIONS(LINKED_WEAKLY)};
    serve_start(argc, argv);
    optimizer_init(real_optimizer_run);
    return compile_serve(&api);
}

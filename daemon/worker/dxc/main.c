/* shaderd-dxc-worker: the worker that keeps a user's libdxcompiler resident. */
#include "daemon/worker/dxc/call.h"
#include "daemon/worker/dxc/outputs.h"
#include "daemon/worker/loading.h"
#include "daemon/worker/serve.h"
#include "daemon/worker/system.h"
#include "proto/placeholders.h"
#include "proto/platform/clock.h"

static dxc_create_fn *create;
static uint64_t load_cpu_us; /* the CPU time that it took to start this process and the library */

static void *create_compiler_as(const struct dxc_id *id)
{
    void *object = NULL;
    if (create(DXC_COMPILER_CLASS, id, &object) < 0 || object == NULL)
        loading_give_up("its library", " makes no compiler that shaderd knows");
    return object;
}

/*
 * Ends the worker if the library's method tables have the old layout. Except on Windows, releases
 * before 1.7.2212 have two destructors after the first three methods of every table. With such a
 * release, the call of `numbers` reaches a destructor instead. That leaves `major` at 0, and is
 * harmless because `version` is not used again.
 */
static void check_method_tables(void)
{
    struct dxc_version *version = create_compiler_as(DXC_VERSION_ID);
    uint32_t major = 0;
    uint32_t minor = 0;
    version->methods->numbers(version, &major, &minor);
    if (major == 0)
        loading_give_up("its library", " is older than release 1.7.2212");
    DXC_RELEASE(version);
}

static struct result compile(struct arena *arena, const struct request *request)
{
    const struct strings words = placeholders_expand(arena, request, NULL);
    const struct dxc_options options = dxc_options_parse(arena, &words);
    struct result result = {.outcome = OUTCOME_UNSUPPORTED};
    if (!dxc_call_is_possible(request, &options) || !dxc_outputs_are_possible(request, &options))
        return result;

    const uint64_t before_us = clock_cpu_us();
    struct request_files files;
    request_files_init(&files, arena, request);
    struct dxc_compiler *compiler = create_compiler_as(DXC_COMPILER_ID);
    struct dxc_result *compiled = dxc_call_run(compiler, &files, &options);
    if (compiled != NULL) {
        result = dxc_outputs_collect(arena, request, &options, compiler, compiled);
        DXC_RELEASE(compiled);
    }
    DXC_RELEASE(compiler);
    result.plain_us = load_cpu_us + clock_cpu_us() - before_us;
    request_files_finish(&files, &result);
    request_files_close(&files);
    return result;
}

int main(int argc, char **argv)
{
    serve_start(argc, argv);
    system_keep_utf8_locale();
    struct library *library = loading_open_compiler(argc, argv);
    create = (dxc_create_fn *)loading_find(library, "DxcCreateInstance", true);
    check_method_tables();
    load_cpu_us = clock_cpu_us();
    return serve_jobs(compile);
}

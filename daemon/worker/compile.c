#include "daemon/worker/compile.h"

#include "daemon/worker/configure.h"
#include "daemon/worker/includer.h"
#include "daemon/worker/optimizer.h"
#include "daemon/worker/serve.h"
#include "daemon/worker/zeroed_new.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The size of a table that is indexed by a #version divided by ten. */
enum { VERSION_COUNT = 64 };

static struct shaderc_api api;
static uint64_t load_cpu_us; /* the CPU time taken to start this process and its compiler */

static shaderc_compilation_result_t run(const struct request *request,
                                        const struct options *options,
                                        shaderc_compile_options_t configured)
{
    const struct slice source = request->files.items[0].content->bytes;
    if (request->product == PRODUCT_ASSEMBLED)
        return api.assemble_into_spv(api.compiler, source.data, source.size, NULL);

    __typeof__(api.compile_into_spv) compile = api.compile_into_spv;
    if (request->product == PRODUCT_DISASSEMBLY)
        compile = api.compile_into_spv_assembly;
    else if (request->product == PRODUCT_PREPROCESSED)
        compile = api.compile_into_preprocessed_text;
    const struct option *entry = options_find(options, OPTION_ENTRY_POINT);
    return compile(api.compiler, source.data, source.size,
                   configure_kind(options, request->path_effect), request->source_name,
                   entry != NULL ? entry->text : "main", configured);
}

static struct result interpret(struct arena *arena, const struct request *request,
                               shaderc_compilation_result_t compiled, struct slice stored_module)
{
    const char *messages = api.result_get_error_message(compiled);
    struct result result = {
        .diagnostics = slice_of(arena_text(arena, messages)),
        .warnings = (uint32_t)api.result_get_num_warnings(compiled),
        .errors = (uint32_t)api.result_get_num_errors(compiled),
    };
    const shaderc_compilation_status status = api.result_get_compilation_status(compiled);
    if (status == shaderc_compilation_status_success) {
        /*
         * Ask for the bytes only after a success, because libshaderc crashes if it is asked for
         * them after assembling has failed.
         */
        const struct slice made = {api.result_get_bytes(compiled), api.result_get_length(compiled)};
        result_succeed(&result, request->product,
                       stored_module.size > 0 ? stored_module : arena_copy(arena, made));
    } else if (status == shaderc_compilation_status_invalid_stage) {
        result_fail(&result, OUTCOME_NO_STAGE, NULL);
    } else if (status == shaderc_compilation_status_invalid_assembly) {
        result.diagnostics =
            slice_of(arena_printf(arena, "%s:%s\n", request->source_name, messages));
        result_fail(&result, OUTCOME_ERROR, NULL);
    } else if (status == shaderc_compilation_status_internal_error || messages[0] == '\0') {
        result_fail(&result, OUTCOME_CRASH, "the compiler failed with an internal error");
    } else {
        result_fail(&result, OUTCOME_ERROR, NULL);
    }
    return result;
}

/*
 * Returns the CPU time that a plain run needs before it reads the source, which mostly goes into
 * building the symbol tables for the source's #version. For the first source of each version, an
 * empty shader is compiled to build and time the tables. That adds little time, because the real
 * compile then finds the tables ready.
 */
static uint64_t start_up_cpu_us(struct arena *arena, const struct request *request,
                                const struct options *options, shaderc_compile_options_t configured)
{
    static uint64_t tables_cpu_us[VERSION_COUNT];
    if (request->product != PRODUCT_MODULE && request->product != PRODUCT_DISASSEMBLY)
        return load_cpu_us;
    const struct slice source = request->files.items[0].content->bytes;
    const char *directive = slice_find(source, SLICE("#version"));
    struct slice line = SLICE("");
    if (directive != NULL) {
        struct slice rest = slice_after(source, (size_t)(directive - source.data));
        slice_split(&rest, '\n', &line);
    }
    const char *empty = arena_printf(arena, "%.*s\nvoid main() {}\n", (int)line.size, line.data);
    const unsigned long version = strtoul(empty + strcspn(empty, "0123456789"), NULL, 10);
    uint64_t *cpu_us = &tables_cpu_us[version / 10 % VERSION_COUNT];
    if (*cpu_us == 0) {
        const uint64_t before_us = clock_cpu_us();
        api.result_release(mem_check(api.compile_into_spv(
            api.compiler, empty, strlen(empty), configure_kind(options, request->path_effect),
            "empty", "main", configured)));
        *cpu_us = 1 + clock_cpu_us() - before_us;
    }
    return load_cpu_us + *cpu_us;
}

static struct result compile_configured(struct arena *arena, const struct request *request,
                                        const struct options *options,
                                        shaderc_compile_options_t configured)
{
    const uint64_t start_up_us = start_up_cpu_us(arena, request, options, configured);
    const uint64_t before_us = clock_cpu_us();
    struct includer includer;
    includer_init(&includer, arena, request);
    includer_attach(&includer, &api, configured);
    configure_defines(&api, configured, &request->defines);

    if (request->product == PRODUCT_MODULE)
        optimizer_arm(arena);
    shaderc_compilation_result_t compiled = mem_check(run(request, options, configured));
    struct result result = interpret(arena, request, compiled, optimizer_disarm());
    api.result_release(compiled);

    result.trace = walk_to_trace(&includer.walk);
    includer_close(&includer);
    result_set_plain_time(&result, start_up_us + clock_cpu_us() - before_us, start_up_us);
    return includer.has_stopped ? includer.stop : result;
}

static struct result answer(struct arena *arena, const struct request *request)
{
    struct options options = {0};
    if (!options_from_flags(&options, arena, &request->flags))
        return serve_malformed_job();

    shaderc_compile_options_t configured = mem_check(api.compile_options_initialize());
    const struct option *lacking = configure_options(&api, configured, &options);
    struct result result = {0};
    if (lacking != NULL)
        result_fail(
            &result, OUTCOME_UNSUPPORTED,
            arena_printf(arena, "the toolchain does not take '%s'", lacking->words.items[0]));
    else
        result = compile_configured(arena, request, &options, configured);
    api.compile_options_release(configured);
    return result;
}

int compile_serve(const struct shaderc_api *functions)
{
    api = *functions;
    const size_t calls_before = zeroed_new_call_count();
    api.compiler = mem_check(api.compiler_initialize());
    /*
     * Refuse a libshaderc that does not call the worker's operator new. Its heap would not be
     * zero-filled, so its results could depend on earlier compiles (see zeroed_new.c).
     */
    if (zeroed_new_call_count() == calls_before) {
        fputs("it has an allocator of its own, so its results would not be repeatable\n", stderr);
        return WORKER_EXIT_CANNOT_START;
    }
    load_cpu_us = clock_cpu_us();
    return serve_jobs(answer);
}

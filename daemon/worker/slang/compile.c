#include "daemon/worker/slang/compile.h"

#include "daemon/worker/slang/file_system.h"
#include "daemon/worker/slang/objects.h"
#include "proto/base/path.h"
#include "proto/outputs.h"
#include "proto/placeholders.h"
#include "proto/platform/file.h"
#include "proto/slang_depfile.h"
#include "proto/slang_request.h"

/* One compile. Slang writes its outputs straight to disk, so they go to a temporary folder. */
struct job {
    struct arena *arena;
    const struct request *request;
    struct slang_files files;
    const char *folder;
    struct strings output_paths;
};

/*
 * Returns whether any output is a precompiled module. The worker cannot make such a module
 * correctly, because Slang resolves the module's paths on disk, and not through the worker's file
 * system.
 */
static bool makes_precompiled_module(const struct request *request)
{
    bool makes_one = false;
    for (size_t i = 0; i < request->outputs.count; i++)
        makes_one |= request->outputs.items[i].product == PRODUCT_RIFF;
    return makes_one;
}

const char *slang_compile_refusal(const struct request *request)
{
    /*
     * If the scan was partial, the worker compiles even a precompiled module. It discards the
     * module, but the compile shows whether the request lacks a path.
     */
    if (makes_precompiled_module(request) && !request->is_scan_partial)
        return "the output is a precompiled module";
    if (slang_request_user_folder_count(request) == request->include_dirs.count)
        return "the request does not name the compiler's folder";
    for (size_t i = 0; i < request->outputs.count; i++) {
        const struct request_output *output = &request->outputs.items[i];
        if (output->place != OUTPUT_ON_STDOUT &&
            (output->place != OUTPUT_TEMPORARY || path_name(output->name) != output->name))
            return "an output is not in the temporary folder";
    }
    return NULL;
}

/* Returns whether the compiler succeeded, and puts what it printed in `result`. */
static bool run(const struct slang_api *api, struct slang_session *session, struct job *job,
                struct result *result)
{
    const struct request *request = job->request;
    const struct strings arguments =
        placeholders_expand(job->arena, request, job->output_paths.items);
    struct slang_capture printed;
    struct slang_capture diagnostics;
    slang_capture_init(&printed);
    slang_capture_init(&diagnostics);

    struct slang_compile *compile = api->create_compile(session);
    api->set_file_system(compile, &job->files.file_system);
    api->add_search_path(compile,
                         request->include_dirs.items[slang_request_user_folder_count(request)]);
    api->set_writer(compile, SLANG_DIAGNOSTICS, &diagnostics.writer);
    api->set_writer(compile, SLANG_STDERR, &diagnostics.writer);
    api->set_writer(compile, SLANG_STDOUT, &printed.writer);
    api->act_as_slangc(compile);
    const bool has_succeeded =
        api->parse_arguments(compile, arguments.items, (int)arguments.count) >= SLANG_OK &&
        api->compile(compile) >= SLANG_OK;
    api->destroy_compile(compile);

    result->printed = arena_take(job->arena, &printed.bytes);
    result->diagnostics = arena_take(job->arena, &diagnostics.bytes);
    return has_succeeded;
}

static void take_outputs(const struct job *job, struct result *result)
{
    const struct request *request = job->request;
    struct slice *files = ARENA_NEW(job->arena, struct slice, request->outputs.count);
    for (size_t i = 0; i < request->outputs.count; i++) {
        if (request->outputs.items[i].place == OUTPUT_TEMPORARY)
            file_read(job->arena, job->output_paths.items[i], LIMIT_OUTPUT_SIZE, &files[i]);
        if (slang_request_is_depfile(request, i))
            files[i] = slang_depfile_to_portable(job->arena, request, files[i]);
    }
    outputs_succeed(result, job->arena, request, files);
}

static struct result compile_in_folder(const struct slang_api *api, struct slang_session *session,
                                       struct job *job, bool *is_session_damaged)
{
    for (size_t i = 0; i < job->request->outputs.count; i++)
        VEC_PUSH(job->arena, &job->output_paths,
                 path_resolve(job->arena, job->folder, job->request->outputs.items[i].name));
    struct result result = {0};
    if (run(api, session, job, &result)) {
        take_outputs(job, &result);
    } else {
        result_fail(&result, OUTCOME_ERROR, NULL);
        *is_session_damaged = slice_contains(result.diagnostics, SLICE("internal error")) ||
                              slice_contains(result.diagnostics, SLICE("compilation aborted"));
    }
    /*
     * Slang derives the path of its standard modules from the path that its library was loaded
     * from, which differs between the worker and the executable. A result that contains that path
     * therefore cannot be used, and neither can a precompiled module.
     */
    if (result.outcome == OUTCOME_SUCCESS &&
        (makes_precompiled_module(job->request) ||
         result_contains(&result, SLICE(SLANG_STANDARD_FOLDER)))) {
        result_fail(&result, OUTCOME_UNSUPPORTED, "the result depends on where the worker runs");
        result.would_succeed = true;
    }
    request_files_finish(&job->files.files, &result);
    return result;
}

struct result slang_compile(const struct slang_api *api, struct slang_session *session,
                            struct arena *arena, const struct request *request,
                            bool *is_session_damaged)
{
    struct job job = {.arena = arena, .request = request};
    struct result result = {0};
    if (!slang_files_init(&job.files, arena, request)) {
        result_fail(&result, OUTCOME_UNSUPPORTED,
                    "two paths that differ look alike to the compiler");
    } else if (file_make_unique_folder(arena, file_temporary_folder(arena), &job.folder) != 0) {
        result_fail(&result, OUTCOME_UNSUPPORTED, "the worker cannot make a temporary folder");
    } else {
        result = compile_in_folder(api, session, &job, is_session_damaged);
        file_remove_tree(job.folder);
    }
    slang_files_close(&job.files);
    return result;
}

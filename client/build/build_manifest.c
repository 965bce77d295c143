#include "client/build/build.h"
#include "client/build/outputs/depfile.h"
#include "client/build/outputs/embed_files.h"
#include "client/exec/batch.h"
#include "client/probes/probe.h"
#include "proto/base/path.h"

#include <stdlib.h>
#include <string.h>

struct manifest_build {
    struct feed feed;
    struct build *build;
    struct manifest manifest;
    struct variants variants;
    struct features features;
    struct embed embed;
    struct output_folder outputs;
    struct depfile depfile;
    size_t next;
    const struct shader *failed_shader; /* the first */
};

struct variant_task {
    struct task task;
    struct glslc_flags flags;
    size_t index;
    bool is_unoptimized;
};

/* Without --keep-going, the failing shader is finished, so that its error lists all it affects. */
static bool is_wanted(const struct manifest_build *run, size_t index)
{
    return run->outputs.error == NULL &&
           (run->failed_shader == NULL || run->build->options->keeps_going ||
            run->variants.items[index].shader == run->failed_shader);
}

static void load(struct manifest_build *run, struct variant_task *compile)
{
    const struct variant *variant = &run->variants.items[compile->index];
    glslc_flags_apply(&compile->flags, &compile->task, variant->shader->source);
    glslc_flags_describe(&compile->task, run->build->route->setup);
    compile->task.request.output_name = variant->name;
    compile->task.state = TASK_UNSENT;
    task_load_or_fail(&compile->task, &run->build->sources);
}

static struct task *next_variant(struct feed *feed)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    if (run->next == run->variants.count || !is_wanted(run, run->next))
        return NULL;
    const struct setup *setup = run->build->route->setup;
    struct variant_task *compile = MEM_NEW(struct variant_task);
    compile->index = run->next++;
    task_init(&compile->task, setup);
    compile->task.request.validates |= !settings_is_given(&setup->settings, SETTING_VALIDATE);
    compile->flags = variant_attributes(&run->variants.items[compile->index], &compile->task.arena,
                                        &run->manifest)
                         .flags;
    load(run, compile);
    return &compile->task;
}

static void retry_unoptimized(struct feed *feed, struct task *task)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    struct variant_task *compile = CONTAINER_OF(task, struct variant_task, task);
    if (compile->is_unoptimized || !probe_failed_in_optimizer(&task->reply.result))
        return;
    compile->is_unoptimized = true;
    options_add(&compile->flags.options, &task->arena, "-O0");
    load(run, compile);
}

static void keep_module(struct manifest_build *run, struct variant_task *compile)
{
    const struct build_options *options = run->build->options;
    struct task *task = &compile->task;
    output_folder_add_module(&run->outputs, task->request.output_name, task->reply.result.artifact);
    if (options->embed_name != NULL)
        embed_add(&run->embed, compile->index, task->reply.result.artifact);
    if (options->depfile == NULL)
        return;
    const struct strings headers = task_headers(task);
    for (size_t i = 0; i < headers.count; i++)
        depfile_add(&run->depfile, headers.items[i]);
    for (size_t i = 0; i < compile->flags.limit_files.count; i++)
        depfile_add(&run->depfile, compile->flags.limit_files.items[i]);
}

static void record_result(struct manifest_build *run, struct variant_task *compile)
{
    struct progress *progress = &run->build->progress;
    const struct task *task = &compile->task;
    const char *name = task->request.output_name;
    const bool has_failed = task->reply.result.outcome != OUTCOME_SUCCESS;
    struct buf messages = {0};
    task_put_messages(task, &messages);
    progress_add_diagnostic(progress, has_failed ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING,
                            buf_slice(&messages), name, task->request.command);
    buf_close(&messages);
    if (compile->is_unoptimized && !has_failed)
        progress_add_diagnostic(progress, DIAGNOSTIC_NOTE,
                                SLICE("shaderd: the optimizer failed, so -O was dropped"), name,
                                NULL);
    progress->not_validated += !has_failed && task->reply.result.cause != NULL;
    progress_trace(progress, task, name);
    progress_count(progress, task_was_cached(task), has_failed);
    if (has_failed && run->failed_shader == NULL)
        run->failed_shader = run->variants.items[compile->index].shader;
    if (run->failed_shader == NULL)
        keep_module(run, compile);
}

static void finish_variant(struct feed *feed, struct task *task)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    struct variant_task *compile = CONTAINER_OF(task, struct variant_task, task);
    if (is_wanted(run, compile->index))
        record_result(run, compile);
    task_close(task);
    free(compile);
}

static const char *module_path(const struct manifest_build *run, struct arena *arena,
                               const struct variant *variant)
{
    const char *folder = run->build->options->output_folder;
    return path_resolve(arena, folder != NULL ? folder : "",
                        arena_printf(arena, "%s.spv", variant->name));
}

static void add_targets(struct manifest_build *run)
{
    const struct build_options *options = run->build->options;
    struct arena *arena = &run->depfile.arena;
    const char *folder = options->output_folder;
    if (options->depfile_target != NULL) {
        depfile_add_target(&run->depfile, options->depfile_target);
    } else if (options->embed_name != NULL) {
        depfile_add_target(
            &run->depfile,
            path_resolve(arena, folder, arena_printf(arena, "%s.c", options->embed_name)));
        depfile_add_target(
            &run->depfile,
            path_resolve(arena, folder, arena_printf(arena, "%s.h", options->embed_name)));
    } else {
        for (size_t i = 0; i < run->variants.count; i++)
            depfile_add_target(&run->depfile, module_path(run, arena, &run->variants.items[i]));
    }
    if (run->depfile.targets.count == 0)
        depfile_add_target(&run->depfile, folder);
}

/* Deleting an output changes its folder's time. The CMake function's folder holds nothing else. */
static void add_output_folders(struct manifest_build *run)
{
    struct arena *arena = &run->depfile.arena;
    depfile_add(&run->depfile, run->build->options->output_folder);
    for (size_t i = 0; i < run->variants.count; i++)
        depfile_add(&run->depfile,
                    path_folder(arena, module_path(run, arena, &run->variants.items[i])));
}

static const char *write_depfile(struct manifest_build *run)
{
    const struct manifest *manifest = &run->manifest;
    const char *path = run->build->options->depfile;
    add_targets(run);
    depfile_add(&run->depfile, manifest->path);
    for (size_t i = 0; i < manifest->shaders.count; i++)
        depfile_add(&run->depfile, manifest->shaders.items[i].source);
    strings_extend(&run->depfile.arena, &run->depfile.prerequisites, &run->features.probe_files);
    run->depfile.is_for_cmake = run->build->options->is_for_cmake;
    if (run->depfile.is_for_cmake)
        add_output_folders(run);
    depfile_add_toolchain(&run->depfile, run->build->route->setup);
    const int error = depfile_write(&run->depfile, path);
    return error != 0 ? arena_printf(&run->build->arena, "shaderd: cannot write %s: %s", path,
                                     strerror(error))
                      : NULL;
}

static const char *compile_and_commit(struct manifest_build *run)
{
    struct build *build = run->build;
    const struct build_options *options = build->options;
    run->feed =
        (struct feed){next_variant, options->features.allows_unoptimized ? retry_unoptimized : NULL,
                      finish_variant};
    output_folder_open(&run->outputs, options->output_folder, run->manifest.path);
    batch_run(build->route, &run->feed, options->width);

    const bool is_whole = run->failed_shader == NULL && run->outputs.error == NULL;
    const char *error = is_whole && options->depfile != NULL ? write_depfile(run) : NULL;
    if (is_whole && error == NULL) {
        if (options->embed_name != NULL)
            embed_write(&run->embed, &run->features, &run->outputs);
        output_folder_commit(&run->outputs);
        json_put_count(build->report, "written", run->outputs.written);
        json_put_count(build->report, "removed", run->outputs.removed);
    }
    if (run->outputs.error != NULL)
        error = arena_printf(&build->arena, "shaderd: %s", run->outputs.error);
    output_folder_close(&run->outputs);
    return error;
}

static json_t *list_entry(const struct manifest_build *run, const struct variant *variant)
{
    const struct build_options *options = run->build->options;
    if (!options->lists_commands)
        return json_from_bytes(slice_of(variant->name));
    struct task task = {0};
    const struct attributes attributes = variant_attributes(variant, &task.arena, &run->manifest);
    glslc_flags_apply(&attributes.flags, &task, variant->shader->source);
    json_t *line = json_from_bytes(slice_of(
        glslc_flags_line(&task.arena, &task.request, module_path(run, &task.arena, variant))));
    task_close(&task);
    return line;
}

static void report_plan(const struct manifest_build *run)
{
    json_t *report = run->build->report;
    json_t *features = json_put_array(report, "features");
    json_put_count(report, "skipped", run->features.skipped);
    for (size_t i = 0; i < run->manifest.features.count; i++) {
        json_t *feature = json_push_object(features);
        json_put_text(feature, "name", run->manifest.features.items[i].name);
        json_put_flag(feature, "available", run->features.states[i].why_missing == NULL);
        json_put_text(feature, "why_not", run->features.states[i].why_missing);
        json_put_count(feature, "skipped", run->features.states[i].skipped);
    }
    if (!run->build->options->lists)
        return;
    json_t *names = json_put_array(report, "variants");
    for (size_t i = 0; i < run->variants.count; i++)
        json_array_append_new(names, list_entry(run, &run->variants.items[i]));
}

static const char *plan(struct manifest_build *run)
{
    struct build *build = run->build;
    const struct build_options *options = build->options;
    const char *error =
        manifest_load(&run->manifest, &build->arena, &build->sources, options->input);
    if (error == NULL)
        error = variants_expand(&run->variants, &build->arena, &run->manifest);
    if (error != NULL)
        return error;
    run->features.manifest = &run->manifest;
    error = features_decide(&run->features, &build->arena, &options->features, build->route,
                            &build->sources, &run->variants);
    if (error != NULL)
        return arena_printf(&build->arena, "shaderd: %s", error);
    build->progress.total = run->variants.count;
    report_plan(run);
    if (options->embed_name != NULL)
        error = embed_init(&run->embed, options->embed_name, options->is_portable, &run->manifest,
                           &run->variants);
    return error != NULL ? arena_text(&build->arena, error) : NULL;
}

const char *build_manifest(struct build *build)
{
    struct manifest_build run = {.build = build};
    build->sources.strips_bom = true;
    const char *error = plan(&run);
    if (error == NULL && !build->options->lists)
        error = compile_and_commit(&run);
    embed_close(&run.embed);
    depfile_close(&run.depfile);
    return error;
}

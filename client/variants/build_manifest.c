#include "client/core/batch.h"
#include "client/probes/probe.h"
#include "client/variants/build.h"
#include "client/variants/depfile.h"
#include "client/variants/embed_text.h"
#include "proto/base/path.h"

#include <stdlib.h>
#include <string.h>

struct set {
    struct feed feed;
    struct build *build;
    struct manifest manifest;
    struct variants variants;
    struct features features;
    struct embed embed;
    struct outputs outputs;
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
static bool is_wanted(const struct set *set, size_t index)
{
    return set->outputs.error == NULL &&
           (set->failed_shader == NULL || set->build->options->keeps_going ||
            set->variants.items[index].shader == set->failed_shader);
}

static void load(struct set *set, struct variant_task *job)
{
    const struct variant *variant = &set->variants.items[job->index];
    glslc_flags_apply(&job->flags, &job->task, variant->shader->source);
    glslc_flags_describe(&job->task, set->build->route->setup);
    job->task.request.output_name = variant->name;
    job->task.state = TASK_UNSENT;
    task_load_or_fail(&job->task, &set->build->sources);
}

static struct task *next_variant(struct feed *feed)
{
    struct set *set = CONTAINER_OF(feed, struct set, feed);
    if (set->next == set->variants.count || !is_wanted(set, set->next))
        return NULL;
    const struct setup *setup = set->build->route->setup;
    struct variant_task *job = MEM_NEW(struct variant_task);
    job->index = set->next++;
    task_init(&job->task, setup);
    job->task.request.validates |= !settings_is_given(&setup->settings, SETTING_VALIDATE);
    job->flags =
        variant_layer(&set->variants.items[job->index], &job->task.arena, &set->manifest).flags;
    load(set, job);
    return &job->task;
}

static void retry_unoptimized(struct feed *feed, struct task *task)
{
    struct set *set = CONTAINER_OF(feed, struct set, feed);
    struct variant_task *job = CONTAINER_OF(task, struct variant_task, task);
    if (job->is_unoptimized || !probe_failed_in_optimizer(&task->reply.result))
        return;
    job->is_unoptimized = true;
    options_add(&job->flags.options, &task->arena, "-O0");
    load(set, job);
}

static void keep_module(struct set *set, struct variant_task *job)
{
    const struct build_options *options = set->build->options;
    struct task *task = &job->task;
    outputs_add_module(&set->outputs, task->request.output_name, task->reply.result.artifact);
    if (options->embed_name != NULL)
        embed_add(&set->embed, job->index, task->reply.result.artifact);
    if (options->depfile == NULL)
        return;
    const struct strings headers = task_headers(task);
    for (size_t i = 0; i < headers.count; i++)
        depfile_add(&set->depfile, headers.items[i]);
    for (size_t i = 0; i < job->flags.limit_files.count; i++)
        depfile_add(&set->depfile, job->flags.limit_files.items[i]);
}

static void account_for(struct set *set, struct variant_task *job)
{
    struct tally *tally = &set->build->tally;
    const struct task *task = &job->task;
    const char *name = task->request.output_name;
    const bool has_failed = task->reply.result.outcome != OUTCOME_SUCCESS;
    struct buf messages = {0};
    task_put_messages(task, &messages);
    tally_remark(tally, has_failed ? REMARK_ERROR : REMARK_WARNING, buf_slice(&messages), name,
                 task->request.command);
    buf_close(&messages);
    if (job->is_unoptimized && !has_failed)
        tally_remark(tally, REMARK_NOTE, SLICE("shaderd: the optimizer failed, so -O was dropped"),
                     name, NULL);
    tally->not_validated += !has_failed && task->reply.result.cause != NULL;
    tally_trace(tally, task, name);
    tally_count(tally, task_was_cached(task), has_failed);
    if (has_failed && set->failed_shader == NULL)
        set->failed_shader = set->variants.items[job->index].shader;
    if (set->failed_shader == NULL)
        keep_module(set, job);
}

static void finish_variant(struct feed *feed, struct task *task)
{
    struct set *set = CONTAINER_OF(feed, struct set, feed);
    struct variant_task *job = CONTAINER_OF(task, struct variant_task, task);
    if (is_wanted(set, job->index))
        account_for(set, job);
    task_close(task);
    free(job);
}

static const char *module_path(const struct set *set, struct arena *arena,
                               const struct variant *variant)
{
    const char *folder = set->build->options->output_folder;
    return path_resolve(arena, folder != NULL ? folder : "",
                        arena_printf(arena, "%s.spv", variant->name));
}

static void add_targets(struct set *set)
{
    const struct build_options *options = set->build->options;
    struct arena *arena = &set->depfile.arena;
    const char *folder = options->output_folder;
    if (options->depfile_target != NULL) {
        depfile_add_target(&set->depfile, options->depfile_target);
    } else if (options->embed_name != NULL) {
        depfile_add_target(
            &set->depfile,
            path_resolve(arena, folder, arena_printf(arena, "%s.c", options->embed_name)));
        depfile_add_target(
            &set->depfile,
            path_resolve(arena, folder, arena_printf(arena, "%s.h", options->embed_name)));
    } else {
        for (size_t i = 0; i < set->variants.count; i++)
            depfile_add_target(&set->depfile, module_path(set, arena, &set->variants.items[i]));
    }
    if (set->depfile.targets.count == 0)
        depfile_add_target(&set->depfile, folder);
}

/* Deleting an output changes its folder's time. The CMake function's folder holds nothing else. */
static void add_output_folders(struct set *set)
{
    struct arena *arena = &set->depfile.arena;
    depfile_add(&set->depfile, set->build->options->output_folder);
    for (size_t i = 0; i < set->variants.count; i++)
        depfile_add(&set->depfile,
                    path_folder(arena, module_path(set, arena, &set->variants.items[i])));
}

static const char *write_depfile(struct set *set)
{
    const struct manifest *manifest = &set->manifest;
    const char *path = set->build->options->depfile;
    add_targets(set);
    depfile_add(&set->depfile, manifest->path);
    for (size_t i = 0; i < manifest->shaders.count; i++)
        depfile_add(&set->depfile, manifest->shaders.items[i].source);
    strings_extend(&set->depfile.arena, &set->depfile.prerequisites, &set->features.probe_files);
    set->depfile.is_for_cmake = set->build->options->is_for_cmake;
    if (set->depfile.is_for_cmake)
        add_output_folders(set);
    depfile_add_toolchain(&set->depfile, set->build->route->setup);
    const int error = depfile_write(&set->depfile, path);
    return error != 0 ? arena_printf(&set->build->arena, "shaderd: cannot write %s: %s", path,
                                     strerror(error))
                      : NULL;
}

static const char *compile_and_commit(struct set *set)
{
    struct build *build = set->build;
    const struct build_options *options = build->options;
    set->feed =
        (struct feed){next_variant, options->features.allows_unoptimized ? retry_unoptimized : NULL,
                      finish_variant};
    outputs_open(&set->outputs, options->output_folder, set->manifest.path);
    batch_run(build->route, &set->feed, options->width);

    const bool is_whole = set->failed_shader == NULL && set->outputs.error == NULL;
    const char *error = is_whole && options->depfile != NULL ? write_depfile(set) : NULL;
    if (is_whole && error == NULL) {
        if (options->embed_name != NULL)
            embed_write(&set->embed, &set->features, &set->outputs);
        outputs_commit(&set->outputs);
        json_put_count(build->report, "written", set->outputs.written);
        json_put_count(build->report, "removed", set->outputs.removed);
    }
    if (set->outputs.error != NULL)
        error = arena_printf(&build->arena, "shaderd: %s", set->outputs.error);
    outputs_close(&set->outputs);
    return error;
}

static json_t *listed(const struct set *set, const struct variant *variant)
{
    const struct build_options *options = set->build->options;
    if (!options->lists_commands)
        return json_from_bytes(slice_of(variant->name));
    struct task task = {0};
    const struct layer layer = variant_layer(variant, &task.arena, &set->manifest);
    glslc_flags_apply(&layer.flags, &task, variant->shader->source);
    json_t *line = json_from_bytes(slice_of(
        glslc_flags_line(&task.arena, &task.request, module_path(set, &task.arena, variant))));
    task_close(&task);
    return line;
}

static void report_plan(const struct set *set)
{
    json_t *report = set->build->report;
    json_t *features = json_put_array(report, "features");
    json_put_count(report, "skipped", set->features.skipped);
    for (size_t i = 0; i < set->manifest.features.count; i++) {
        json_t *feature = json_push_object(features);
        json_put_text(feature, "name", set->manifest.features.items[i].name);
        json_put_flag(feature, "available", set->features.states[i].lack == NULL);
        json_put_text(feature, "why_not", set->features.states[i].lack);
        json_put_count(feature, "skipped", set->features.states[i].skipped);
    }
    if (!set->build->options->lists)
        return;
    json_t *names = json_put_array(report, "variants");
    for (size_t i = 0; i < set->variants.count; i++)
        json_array_append_new(names, listed(set, &set->variants.items[i]));
}

static const char *plan(struct set *set)
{
    struct build *build = set->build;
    const struct build_options *options = build->options;
    const char *error =
        manifest_load(&set->manifest, &build->arena, &build->sources, options->input);
    if (error == NULL)
        error = variants_expand(&set->variants, &build->arena, &set->manifest);
    if (error != NULL)
        return error;
    set->features.manifest = &set->manifest;
    error = features_decide(&set->features, &build->arena, &options->features, build->route,
                            &build->sources, &set->variants);
    if (error != NULL)
        return arena_printf(&build->arena, "shaderd: %s", error);
    build->tally.total = set->variants.count;
    report_plan(set);
    if (options->embed_name != NULL)
        error = embed_init(&set->embed, options->embed_name, options->is_portable, &set->manifest,
                           &set->variants);
    return error != NULL ? arena_text(&build->arena, error) : NULL;
}

const char *build_manifest(struct build *build)
{
    struct set set = {.build = build};
    build->sources.strips_bom = true;
    const char *error = plan(&set);
    if (error == NULL && !build->options->lists)
        error = compile_and_commit(&set);
    embed_close(&set.embed);
    depfile_close(&set.depfile);
    return error;
}

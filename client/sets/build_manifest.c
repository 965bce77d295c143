/* Compiles a plan's variants as one batch. */
#include "client/exec/batch.h"
#include "client/reports/reflection.h"
#include "client/sets/manifest_outputs.h"
#include "client/sets/outputs/strip.h"
#include "client/sets/variant_report.h"
#include "client/variant/variant_task.h"

#include <stdlib.h>

struct manifest_build {
    struct feed feed;
    struct build *build;
    struct plan plan;
    struct reflection reflection;
    struct manifest_outputs outputs;
    struct variant_result *results;     /* indexed like `plan.variants` */
    size_t next;                        /* the next index in `plan.selected` */
    const struct shader *failed_shader; /* the first shader with a failed variant, or null */
};

struct planned_task {
    struct variant_task variant;
    size_t index; /* the index in `plan.variants` */
};

/*
 * After a failure without --keep-going, only the failed shader's remaining variants are compiled,
 * so that the error can list every variant that it affects.
 */
static bool is_wanted(const struct manifest_build *run, size_t index)
{
    return run->outputs.folder.error == NULL &&
           (run->failed_shader == NULL || run->build->options->keeps_going ||
            run->plan.variants.items[index].shader == run->failed_shader);
}

static struct task *next_variant(struct feed *feed)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    if (run->next == run->plan.selected.count ||
        !is_wanted(run, run->plan.selected.items[run->next]))
        return NULL;
    struct planned_task *planned = MEM_NEW(struct planned_task);
    planned->index = run->plan.selected.items[run->next++];
    struct variant_task *variant = &planned->variant;
    variant->spec =
        plan_variant_spec(&run->plan, &variant->arena, &run->plan.variants.items[planned->index]);
    variant->setups = run->build->setups;
    variant->sources = &run->build->sources;
    variant_task_start(variant);
    return &variant->task;
}

static void report_messages(struct progress *progress, struct variant_task *variant,
                            bool has_failed)
{
    const struct task *task = &variant->task;
    struct buf text = {0};
    task_put_messages(task, &text);
    struct diagnostic message = {.kind = has_failed ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING,
                                 .text = buf_slice(&text),
                                 .command = task->request.command,
                                 .source = variant->spec.source};
    progress_add_message(progress, &message, variant->spec.name);
    buf_close(&text);
    const struct strings notes = variant_task_notes(variant);
    for (size_t i = 0; i < notes.count; i++) {
        message = (struct diagnostic){
            .kind = DIAGNOSTIC_NOTE, .text = slice_of(notes.items[i]), .source = message.source};
        progress_add_message(progress, &message, variant->spec.name);
    }
}

static void record_success(struct manifest_build *run, struct planned_task *planned)
{
    const struct build_options *options = run->build->options;
    struct task *task = &planned->variant.task;
    const bool is_spirv = run->plan.variants.items[planned->index].is_spirv;
    const struct slice whole = task->reply.result.artifact;
    const struct slice module =
        options->strips && is_spirv ? strip_module(&task->arena, whole) : whole;
    struct variant_result *result = &run->results[planned->index];
    result->outcome = task_was_cached(task) ? VARIANT_CACHED : VARIANT_COMPILED;
    result->size = module.size;
    result->hash = hash_of(module);
    progress_add_module(&run->build->progress, result->hash);
    if (options->reflects && is_spirv) {
        result->interface = json_object();
        reflection_add(&run->reflection, module, result->interface);
    }
    if (run->failed_shader != NULL)
        return;
    result->has_changed = manifest_outputs_add_module(&run->outputs, planned->index, module, whole);
    const struct step_run *steps = &planned->variant.steps;
    for (size_t i = 0; i < steps->files.count; i++)
        result->has_changed |=
            manifest_outputs_add_step_file(&run->outputs, planned->index, i, steps->files.items[i]);
    manifest_outputs_add_inputs(&run->outputs, task, &planned->variant.spec.flags);
}

static void record_result(struct manifest_build *run, struct planned_task *planned)
{
    struct progress *progress = &run->build->progress;
    struct task *task = &planned->variant.task;
    const struct reply *reply = &task->reply;
    const bool has_failed = reply->result.outcome != OUTCOME_SUCCESS;
    report_messages(progress, &planned->variant, has_failed);
    progress->not_validated += !has_failed && reply->result.cause != NULL;
    progress_trace(progress, task, task->request.output_name);
    progress_count(progress, task_was_cached(task), has_failed);

    struct variant_result *result = &run->results[planned->index];
    result->elapsed_us = reply->finished_us - reply->started_us;
    result->essence = reply->essence;
    result->is_deduplicated = reply->is_deduplicated;
    result->plain_us = reply->result.plain_us;
    result->start_up_us = result_start_up_us(&reply->result);
    if (!has_failed) {
        record_success(run, planned);
        return;
    }
    result->outcome = VARIANT_FAILED;
    if (run->failed_shader == NULL)
        run->failed_shader = run->plan.variants.items[planned->index].shader;
}

static void finish_variant(struct feed *feed, struct task *task)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    struct planned_task *planned = CONTAINER_OF(task, struct planned_task, variant.task);
    variant_task_finish(&planned->variant);
    if (is_wanted(run, planned->index))
        record_result(run, planned);
    variant_task_close(&planned->variant);
    free(planned);
}

static const char *compile_and_commit(struct manifest_build *run)
{
    struct build *build = run->build;
    struct output_folder *folder = &run->outputs.folder;
    run->feed = (struct feed){next_variant, variant_task_review, finish_variant};
    run->results = ARENA_NEW(&build->arena, struct variant_result, run->plan.variants.count);
    run->reflection.setup = build->route->setup;
    batch_run(build->route, &run->feed, build->options->width);
    reflection_finish(&run->reflection);

    const bool is_whole = run->failed_shader == NULL && folder->error == NULL;
    const char *error = is_whole ? manifest_outputs_commit(&run->outputs) : NULL;
    if (folder->error != NULL)
        error = arena_printf(&build->arena, "shaderd: %s", folder->error);
    if (build->options->reports_variants)
        variant_report_add(build->report, &run->plan, run->results, is_whole && error == NULL);
    return error;
}

const char *build_manifest(struct build *build)
{
    struct manifest_build run = {.build = build};
    build->sources.strips_bom = true;
    const char *error = manifest_outputs_open(&run.outputs, build, &run.plan);
    build->progress.total = run.plan.selected.count;
    if (error == NULL && !build->options->lists)
        error = compile_and_commit(&run);
    manifest_outputs_close(&run.outputs);
    return error;
}

/* Compiles a plan's variants as one batch. */
#include "client/build/manifest_outputs.h"
#include "client/build/outputs/strip.h"
#include "client/build/variant_report.h"
#include "client/exec/batch.h"
#include "client/probes/probe.h"
#include "client/reports/reflection.h"

#include <stdlib.h>

struct manifest_build {
    struct feed feed;
    struct build *build;
    struct plan plan;
    struct reflection reflection;
    struct manifest_outputs outputs;
    struct variant_result *results;     /* by the plan's variants */
    size_t next;                        /* of the plan's selection */
    const struct shader *failed_shader; /* the first */
};

/*
 * A define's value such as {N} was an initializer list before it could name an axis. So a variant
 * that fails is tried with such braces kept. If that fails too, the first form's error is shown.
 */
enum brace_attempt { TRYING_EXPANDED, TRYING_KEPT, BACK_TO_EXPANDED };

struct variant_task {
    struct task task;
    struct resolved resolved;
    size_t index;
    enum brace_attempt braces;
    bool is_unoptimized;
};

/* Without --keep-going, the failing shader is finished, so that its error lists all it affects. */
static bool is_wanted(const struct manifest_build *run, size_t index)
{
    return run->outputs.folder.error == NULL &&
           (run->failed_shader == NULL || run->build->options->keeps_going ||
            run->plan.variants.items[index].shader == run->failed_shader);
}

static void load(struct manifest_build *run, struct variant_task *compile)
{
    const struct variant *variant = &run->plan.variants.items[compile->index];
    struct task *task = &compile->task;
    compile->resolved =
        resolve_variant(&run->plan.resolver, variant, &task->arena,
                        compile->braces == TRYING_KEPT ? BRACES_KEPT : BRACES_EXPANDED);
    if (compile->is_unoptimized)
        compile_flags_drop_optimizer(&compile->resolved.flags, &task->arena);
    task->request.validates = compile->resolved.validates;
    compile_flags_apply(&compile->resolved.flags, task, run->build->route->setup, variant->source);
    task->request.output_name = variant->name;
    task->state = TASK_UNSENT;
    task_load_or_fail(task, &run->build->sources);
}

static struct task *next_variant(struct feed *feed)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    if (run->next == run->plan.selected.count ||
        !is_wanted(run, run->plan.selected.items[run->next]))
        return NULL;
    struct variant_task *compile = MEM_NEW(struct variant_task);
    compile->index = run->plan.selected.items[run->next++];
    task_init(&compile->task, run->build->route->setup);
    load(run, compile);
    return &compile->task;
}

static void retry_if_it_may_help(struct feed *feed, struct task *task)
{
    struct manifest_build *run = CONTAINER_OF(feed, struct manifest_build, feed);
    struct variant_task *compile = CONTAINER_OF(task, struct variant_task, task);
    if (task->reply.result.outcome != OUTCOME_ERROR)
        return;
    const bool is_optimizers_fault = probe_failed_in_optimizer(&task->reply.result);
    if (is_optimizers_fault && run->build->options->features.allows_unoptimized &&
        !compile->is_unoptimized)
        compile->is_unoptimized = true;
    else if (!is_optimizers_fault && compile->braces == TRYING_KEPT)
        compile->braces = BACK_TO_EXPANDED;
    else if (!is_optimizers_fault && compile->braces == TRYING_EXPANDED &&
             compile->resolved.has_expanded_value)
        compile->braces = TRYING_KEPT;
    else
        return;
    load(run, compile);
}

static void report_messages(struct progress *progress, const struct variant_task *compile,
                            bool has_failed)
{
    const struct task *task = &compile->task;
    const char *name = task->request.output_name;
    struct buf messages = {0};
    task_put_messages(task, &messages);
    progress_add_diagnostic(progress, has_failed ? DIAGNOSTIC_ERROR : DIAGNOSTIC_WARNING,
                            buf_slice(&messages), name, task->request.command);
    buf_close(&messages);
    if (compile->is_unoptimized && !has_failed)
        progress_add_diagnostic(progress, DIAGNOSTIC_NOTE,
                                SLICE("shaderd: the optimizer failed, so -O was dropped"), name,
                                NULL);
    if (compile->braces == TRYING_KEPT && !has_failed)
        progress_add_diagnostic(progress, DIAGNOSTIC_NOTE,
                                SLICE("shaderd: a define compiles only if its {AXIS} is kept as "
                                      "typed; write { AXIS } to say so"),
                                name, NULL);
}

static void record_result(struct manifest_build *run, struct variant_task *compile)
{
    struct progress *progress = &run->build->progress;
    struct task *task = &compile->task;
    const struct reply *reply = &task->reply;
    const bool has_failed = reply->result.outcome != OUTCOME_SUCCESS;
    report_messages(progress, compile, has_failed);
    progress->not_validated += !has_failed && reply->result.cause != NULL;
    progress_trace(progress, task, task->request.output_name);
    progress_count(progress, task_was_cached(task), has_failed);

    struct variant_result *result = &run->results[compile->index];
    result->elapsed_us = reply->finished_us - reply->started_us;
    result->compile_us = reply->result.compile_us;
    if (has_failed) {
        result->outcome = VARIANT_FAILED;
        if (run->failed_shader == NULL)
            run->failed_shader = run->plan.variants.items[compile->index].shader;
        return;
    }
    const struct slice module = run->build->options->strips
                                    ? strip_module(&task->arena, reply->result.artifact)
                                    : reply->result.artifact;
    result->outcome = task_was_cached(task) ? VARIANT_CACHED : VARIANT_COMPILED;
    result->size = module.size;
    if (run->build->options->reports_variants)
        result->hash = hash_of(module);
    if (run->build->options->reflects) {
        result->interface = json_object();
        reflection_add(&run->reflection, module, result->interface);
    }
    if (run->failed_shader == NULL) {
        result->has_changed = manifest_outputs_add_module(&run->outputs, compile->index, module,
                                                          reply->result.artifact);
        manifest_outputs_add_inputs(&run->outputs, task, &compile->resolved.flags);
    }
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

static const char *compile_and_commit(struct manifest_build *run)
{
    struct build *build = run->build;
    struct output_folder *folder = &run->outputs.folder;
    run->feed = (struct feed){next_variant, retry_if_it_may_help, finish_variant};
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

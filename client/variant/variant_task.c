#include "client/variant/variant_task.h"

static void load(struct variant_task *variant)
{
    const struct variant_spec *spec = &variant->spec;
    struct task *task = &variant->task;
    struct compile_flags flags = spec->flags;
    flags.others.capacity = flags.others.count; /* a push then copies the spec's list */
    if (variant->braces == TRYING_KEPT)
        flags.defines = spec->typed_defines;
    if (variant->is_unoptimized)
        compile_flags_drop_optimizer(&flags, &task->arena);
    task->request.validates = spec->validates;
    compile_flags_apply(&flags, task, &setups_get(variant->setups, flags.compiler)->setup,
                        spec->source);
    task->request.output_name = spec->name;
    task->state = TASK_UNSENT;
    struct sources *sources = compile_flags_sources(&flags, variant->sources);
    if (variant->text != NULL)
        task_load(task, sources, variant->text);
    else
        task_load_or_fail(task, sources);
}

void variant_task_refuse(struct variant_task *variant, const char *problem)
{
    struct task *task = &variant->task;
    task_init(task, &setups_get(variant->setups, variant->spec.flags.compiler)->setup);
    task->request.source_name = variant->spec.source;
    task->request.output_name = variant->spec.name;
    task_fail(task, OUTCOME_UNSUPPORTED, problem);
}

void variant_task_start(struct variant_task *variant)
{
    const struct chosen_setup *chosen = setups_get(variant->setups, variant->spec.flags.compiler);
    if (chosen->problem != NULL) {
        variant_task_refuse(variant, chosen->problem);
        return;
    }
    task_init(&variant->task, &chosen->setup);
    load(variant);
}

static void retry_if_it_may_help(struct variant_task *variant)
{
    const struct result *result = &variant->task.reply.result;
    if (result->outcome != OUTCOME_ERROR)
        return;
    const bool is_optimizers_fault = compile_failed_in_optimizer(result);
    if (is_optimizers_fault && variant->spec.allows_unoptimized && !variant->is_unoptimized)
        variant->is_unoptimized = true;
    else if (!is_optimizers_fault && variant->braces == TRYING_KEPT)
        variant->braces = BACK_TO_EXPANDED;
    else if (!is_optimizers_fault && variant->braces == TRYING_EXPANDED &&
             variant->spec.typed_defines.count > 0)
        variant->braces = TRYING_KEPT;
    else
        return;
    load(variant);
}

void variant_task_review(struct feed *feed, struct task *task)
{
    (void)feed;
    struct variant_task *variant = CONTAINER_OF(task, struct variant_task, task);
    if (variant->steps.is_running)
        step_run_end(&variant->steps, task, &variant->spec);
    else
        retry_if_it_may_help(variant);
    step_run_begin(&variant->steps, task, &variant->spec, variant->setups);
}

/*
 * The batch calls no `review` for a step that is cancelled or cannot start, so end that step here.
 */
void variant_task_finish(struct variant_task *variant)
{
    step_run_end(&variant->steps, &variant->task, &variant->spec);
}

struct strings variant_task_notes(struct variant_task *variant)
{
    struct strings notes = {0};
    if (variant->task.reply.result.outcome != OUTCOME_SUCCESS)
        return notes;
    if (variant->is_unoptimized)
        VEC_PUSH(&variant->arena, &notes, "shaderd: the optimizer failed, so -O was dropped");
    if (variant->braces == TRYING_KEPT)
        VEC_PUSH(&variant->arena, &notes,
                 "shaderd: a define compiles only if its {AXIS} is kept as typed; write { AXIS } "
                 "to say so");
    return notes;
}

void variant_task_close(struct variant_task *variant)
{
    task_close(&variant->task);
    arena_close(&variant->arena);
}

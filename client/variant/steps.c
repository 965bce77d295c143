#include "client/variant/steps.h"

#include "proto/base/shell.h"

/* Every step's input has this name, so that equal modules make equal requests. */
#define MODULE_NAME "module.spv"

/* Keeps the task's link and id, because the batch identifies the task by them. */
static void replace_task(struct task *task, struct task other)
{
    other.link = task->link;
    other.id = task->id;
    *task = other;
}

void step_run_begin(struct step_run *run, struct task *task, const struct variant_spec *spec,
                    struct setups *setups)
{
    if (task->reply.result.outcome != OUTCOME_SUCCESS || run->next == spec->steps.count)
        return;
    const struct step_spec *step = &spec->steps.items[run->next];
    const struct chosen_setup *chosen = setups_get(setups, step->flags.compiler);
    struct sources *sources = task->sources;
    /*
     * The route identifies sent files by their addresses, so the module must outlive the batch.
     * `sources` lives that long.
     */
    if (run->module == NULL)
        run->module = sources_add(sources, task->reply.result.artifact);
    run->compile = *task;
    run->is_running = true;
    struct task fresh;
    task_init(&fresh, &chosen->setup);
    replace_task(task, fresh);
    /*
     * The compile already validated the module, and a tool's flags name no target to validate for.
     */
    task->request.validates = false;
    compile_flags_apply(&step->flags, task, &chosen->setup, MODULE_NAME);
    /*
     * `explain` compares a miss with the last request that had the same output name, so each step
     * needs a name of its own.
     */
    task->request.output_name =
        spec->name != NULL ? arena_printf(&task->arena, "%s (step %zu)", spec->name, run->next + 1)
                           : NULL;
    if (chosen->problem != NULL)
        task_fail(task, OUTCOME_UNSUPPORTED, chosen->problem);
    else
        task_load(task, sources, run->module);
}

static const char *describe_failure(struct arena *arena, const struct step_spec *step,
                                    const struct result *result)
{
    struct strings words = {0};
    VEC_PUSH(arena, &words, dialect_rules(step->flags.compiler->dialect)->name);
    for (size_t i = 0; i < step->flags.others.count; i++)
        strings_extend(arena, &words, &step->flags.others.items[i].words);
    return arena_printf(arena, "the step `%s` failed%s%s", shell_join(arena, &words),
                        result->cause != NULL ? ": " : "",
                        result->cause != NULL ? result->cause : "");
}

static void add_messages(struct task *compile, const struct result *result)
{
    struct buf messages = {0};
    buf_append(&messages, compile->reply.result.diagnostics);
    buf_append(&messages, result->printed);
    buf_append(&messages, result->diagnostics);
    compile->reply.result.diagnostics = arena_take(&compile->arena, &messages);
}

void step_run_end(struct step_run *run, struct task *task, const struct variant_spec *spec)
{
    if (!run->is_running)
        return;
    const struct step_spec *step = &spec->steps.items[run->next++];
    const struct result *result = &task->reply.result;
    struct task *compile = &run->compile;
    struct arena *arena = &compile->arena;
    add_messages(compile, result);
    result_set_plain_time(&compile->reply.result, compile->reply.result.plain_us + result->plain_us,
                          result_start_up_us(&compile->reply.result) + result_start_up_us(result));
    if (task_was_cached(compile) && !task_was_cached(task))
        compile->reply.origin = task->reply.origin;
    if (result->outcome != OUTCOME_SUCCESS) {
        result_fail(&compile->reply.result, result->outcome, describe_failure(arena, step, result));
        /* Repeating the compile would not reproduce this failure. */
        compile->request.command = NULL;
    } else if (step->output != NULL) {
        VEC_PUSH(arena, &run->files, arena_copy(arena, result->artifact));
    } else {
        compile->reply.result.artifact = arena_copy(arena, result->artifact);
        run->module = NULL;
    }
    task_close(task);
    replace_task(task, *compile);
    run->is_running = false;
}

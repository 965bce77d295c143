#include "client/core/passthrough.h"

#include "client/core/ending.h"
#include "client/core/validate.h"
#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

bool passthrough_reads_stream(const struct typed_command *typed)
{
    for (size_t i = 0; i < typed->arguments.count; i++) {
        const char *argument = typed->arguments.items[i];
        if (text_equal(argument, "-o"))
            i++;
        else if (text_equal(argument, "-") || text_equal(argument, "--stdin")
                     ? typed->input == NULL
                     : stamp_kind(stamp_of_path(argument)) == FILE_SPECIAL)
            return true;
    }
    return false;
}

int passthrough_start(struct passthrough *passthrough, struct task *task, struct process *process)
{
    const struct typed_command *typed = task->typed;
    struct arena *arena = &task->arena;
    passthrough->before = ARENA_NEW(arena, struct stamp, typed->outputs.count);
    for (size_t i = 0; i < typed->outputs.count; i++)
        passthrough->before[i] = stamp_of_path(typed->outputs.items[i].path);
    struct process_spec spec = {.environment = setup_compiler_environment(arena, typed->program),
                                .input = typed->input};
    VEC_PUSH(arena, &spec.arguments, typed->program);
    strings_extend(arena, &spec.arguments, &typed->arguments);
    return process_start(process, &spec);
}

static struct result check_bytes(struct task *task, const struct setup *setup,
                                 const struct expected_output *output, struct slice bytes)
{
    struct result checked = {0};
    /* An option that we do not know may have changed the form, but hardly to nothing. */
    const bool is_binary = spirv_word(bytes, 0) == SpvMagicNumber;
    const enum product product =
        is_binary && !output->is_certain && output->product != PRODUCT_MODULE ? PRODUCT_ASSEMBLED
                                                                              : output->product;
    if (!output->is_certain && !is_binary && bytes.size > 0)
        result_succeed(&checked, PRODUCT_NONE, SLICE(""));
    else if (result_succeed(&checked, product, bytes))
        validate_result(&task->arena, setup, &task->request, &checked);
    return checked;
}

/* Returns a failure, or a success that says nothing more. */
static struct result check_output(struct task *task, const struct setup *setup,
                                  const struct expected_output *output, struct stamp before,
                                  const struct process_end *end)
{
    if (text_equal(output->path, "-") || text_equal(output->path, "/dev/stdout"))
        return check_bytes(task, setup, output, end->output);
    const struct stamp after = stamp_of_path(output->path);
    const bool is_written = !stamp_equal(before, after);
    struct result checked = {0};
    struct slice bytes = SLICE("");
    if (stamp_kind(after) == FILE_SPECIAL || (!is_written && !output->is_certain)) {
        result_succeed(&checked, PRODUCT_NONE, SLICE(""));
        return checked;
    }
    if (is_written)
        file_read(&task->arena, output->path, LIMIT_OUTPUT_SIZE, &bytes);
    checked = check_bytes(task, setup, output, bytes);
    if (is_written && checked.outcome != OUTCOME_SUCCESS)
        file_discard(output->path);
    return checked;
}

struct result passthrough_finish(const struct passthrough *passthrough, struct task *task,
                                 const struct setup *setup, const struct process_end *end)
{
    struct result result = ending_judge(&task->arena, end);
    if (ending_is_clean(end))
        result_succeed(&result, PRODUCT_NONE, SLICE(""));
    /* After a failure too: a compiler that died may have left half a file. */
    for (size_t i = 0; i < task->typed->outputs.count; i++) {
        const struct result checked =
            check_output(task, setup, &task->typed->outputs.items[i], passthrough->before[i], end);
        if (result.outcome == OUTCOME_SUCCESS && checked.outcome != OUTCOME_SUCCESS)
            result_fail(&result, checked.outcome, checked.cause);
    }
    return result;
}

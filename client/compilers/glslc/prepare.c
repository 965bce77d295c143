/* Turns a glslc command line into one task for each input, or one that runs the real glslc. */
#include "client/compilers/glslc/operations.h"
#include "client/exec/passthrough.h"

#include <errno.h>
#include <string.h>

static int load_stdin(struct invocation *invocation, struct task *task, struct sources *sources)
{
    struct slice *bytes = ARENA_NEW(&sources->arena, struct slice, 1);
    int error = file_read_handle(&sources->arena, handle_stdin(), (struct stamp){0},
                                 LIMIT_REQUEST_SIZE, bytes);
    /* glslc treats a closed standard input as empty. */
    if (error == EBADF) {
        *bytes = SLICE("");
        error = 0;
    }
    if (error == EFBIG) {
        task_fail(task, OUTCOME_LIMIT,
                  "the source is larger than the request size limit of 64 MiB");
        return 0;
    }
    if (error == 0) {
        invocation->typed.input = bytes;
        task_load(task, sources, sources_add(sources, *bytes));
    }
    return error;
}

static void load(struct invocation *invocation, const struct parsed_input *input, struct task *task,
                 struct sources *sources)
{
    const enum product product = input->product;
    /*
     * The parser gives PRODUCT_NONE for -E or -S on SPIR-V assembly. In a request, that value would
     * mean that the command is to run as typed.
     */
    if (product == PRODUCT_NONE)
        task->request.product = PRODUCT_ASSEMBLED;
    if (product == PRODUCT_PREPROCESSED)
        task->request.uncached = "preprocessing (-E or -M)";
    const int error =
        input->is_stdin ? load_stdin(invocation, task, sources) : task_load_file(task, sources);
    if (error != 0) {
        task_fail(task, OUTCOME_FAULT, NULL);
        task->reply.result.diagnostics =
            slice_of(arena_printf(&task->arena, "glslc: error: cannot open input file: '%s': %s\n",
                                  input->is_stdin ? "-" : input->source_name, strerror(error)));
    } else if (product == PRODUCT_NONE) {
        /* For -E or -S on SPIR-V assembly, glslc writes nothing and succeeds. */
        task->state = TASK_DONE;
        result_succeed(&task->reply.result, PRODUCT_NONE, SLICE(""));
    }
}

static const char *reason_to_pass_through(const struct invocation *invocation,
                                          struct sources *sources)
{
    const struct glslc_command *command = glslc_command_of(invocation->parsed);
    if (command->parsed.why_not_plain != NULL)
        return command->parsed.why_not_plain;
    if (invocation->setup->program == NULL)
        return NULL;
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        return "shaderd is disabled";
    if (passthrough_stream_named(command->output) == STANDARD_ERROR ||
        passthrough_stream_named(command->depfile) == STANDARD_ERROR)
        return "an output is a standard stream";
    /* A pipe can be read only once, and the real compiler may have to read it. */
    for (size_t i = 0; i < command->inputs.count; i++) {
        const char *name = command->inputs.items[i].name;
        if (!text_equal(name, "-") &&
            stamp_kind(sources_look(sources, name, false)->stamp) == FILE_SPECIAL)
            return "an input is not a regular file";
    }
    /*
     * If the only input is missing, run the real glslc. It would report a bad option value in
     * preference to the missing input, and shaderd cannot detect every such value.
     */
    const char *only = command->inputs.count == 1 ? command->inputs.items[0].name : "-";
    if (!text_equal(only, "-") && sources_look(sources, only, false)->error == ENOENT)
        return "the input is missing";
    return NULL;
}

void glslc_prepare(struct invocation *invocation, struct sources *sources)
{
    const struct glslc_command *command = glslc_command_of(invocation->parsed);
    const char *reason = reason_to_pass_through(invocation, sources);
    if (reason != NULL && invocation->typed.program == NULL)
        return;
    if (reason != NULL)
        invocation_pass_through(invocation, reason, NULL);
    else
        invocation_add_tasks(invocation, command->inputs.count);
    if (reason != NULL && command->flags.problem != NULL)
        invocation_lift_limits(invocation);
    invocation->needs_own_streams =
        reason != NULL && (passthrough_stream_named(command->output) != STANDARD_NONE ||
                           passthrough_stream_named(command->depfile) != STANDARD_NONE);

    for (size_t i = 0; i < command->parsed.inputs.count; i++) {
        const struct parsed_input *input = &command->parsed.inputs.items[i];
        struct task *task = &invocation->tasks[reason == NULL ? i : 0];
        task_set_input(task, input);
        if (reason == NULL)
            load(invocation, input, task, sources);
        else
            task_pass_through(task, reason);
    }
}

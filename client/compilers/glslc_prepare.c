#include "client/compilers/glslc.h"

#include "client/exec/passthrough.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static enum product product_for(const struct glslc_command *command, enum product binary)
{
    if (!command->preprocesses && !command->disassembles)
        return binary;
    if (binary == PRODUCT_ASSEMBLED)
        return PRODUCT_NONE;
    return command->preprocesses ? PRODUCT_PREPROCESSED : PRODUCT_DISASSEMBLY;
}

static void expect_output(struct invocation *invocation, const char *input, enum product product)
{
    const struct glslc_command *command = &invocation->glslc;
    const bool is_hex = command->format == FORMAT_NUMBERS || command->format == FORMAT_C;
    const struct expected_output output = {
        .path = glslc_command_output(command, &invocation->arena, input),
        .product = is_hex && product == PRODUCT_MODULE ? PRODUCT_HEX : product,
        .is_certain = command->flags.problem == NULL && !(is_hex && product == PRODUCT_ASSEMBLED),
    };
    if (product != PRODUCT_NONE)
        VEC_PUSH(&invocation->arena, &invocation->typed.outputs, output);
}

static int load_stdin(struct invocation *invocation, struct task *task, struct sources *sources)
{
    struct slice *bytes = ARENA_NEW(&sources->arena, struct slice, 1);
    int error =
        file_read_fd(&sources->arena, STDIN_FILENO, (struct stamp){0}, LIMIT_REQUEST_SIZE, bytes);
    /* glslc takes a closed stream for an empty one. */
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

/* Sets the request up, and returns what it will yield. */
static enum product shape(const struct glslc_command *command, const struct glslc_input *input,
                          struct task *task)
{
    const struct glslc_flags flags = glslc_command_flags(command, &task->arena, input);
    glslc_flags_apply(&flags, task, text_equal(input->name, "-") ? STDIN_NAME : input->name);
    task->request.output_name = glslc_command_output(command, &task->arena, input->name);
    return product_for(command, task->request.product);
}

static void load(struct invocation *invocation, const struct glslc_input *input, struct task *task,
                 struct sources *sources, enum product product)
{
    if (product != PRODUCT_NONE)
        task->request.product = product;
    if (product == PRODUCT_PREPROCESSED)
        task->request.uncached = "preprocessing (-E or -M)";
    const int error = text_equal(input->name, "-") ? load_stdin(invocation, task, sources)
                                                   : task_load_file(task, sources);
    if (error != 0) {
        task_fail(task, OUTCOME_FAULT, NULL);
        task->reply.result.diagnostics =
            slice_of(arena_printf(&task->arena, "glslc: error: cannot open input file: '%s': %s\n",
                                  input->name, strerror(error)));
    } else if (product == PRODUCT_NONE) {
        /* glslc makes no text from assembly, and calls that a success. */
        task->state = TASK_DONE;
        result_succeed(&task->reply.result, PRODUCT_NONE, SLICE(""));
    }
}

static const char *reason_to_pass_through(const struct invocation *invocation,
                                          struct sources *sources)
{
    const struct glslc_command *command = &invocation->glslc;
    if (command->goal != GOAL_COMPILE)
        return "help, version or limits";
    if (command->flags.problem != NULL)
        return command->has_unknown_option ? "an option is not known"
                                           : "the command line is not valid";
    if (invocation->setup->program == NULL)
        return NULL;
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        return "shaderd is disabled";
    if (passthrough_stream_named(command->output) == STDERR_FILENO ||
        passthrough_stream_named(command->depfile) == STDERR_FILENO)
        return "an output is a standard stream";
    /* A pipe can be read only once, and the real compiler may be the one that has to. */
    for (size_t i = 0; i < command->inputs.count; i++) {
        const char *name = command->inputs.items[i].name;
        if (!text_equal(name, "-") &&
            stamp_kind(sources_look(sources, name, false)->stamp) == FILE_SPECIAL)
            return "an input is not a regular file";
    }
    return NULL;
}

void glslc_prepare(struct invocation *invocation, struct sources *sources)
{
    struct glslc_command *command = &invocation->glslc;
    glslc_command_parse(command, &invocation->arena, sources, &invocation->typed.arguments);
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
        reason != NULL && (passthrough_stream_named(command->output) >= 0 ||
                           passthrough_stream_named(command->depfile) >= 0);

    for (size_t i = 0; command->goal == GOAL_COMPILE && i < command->inputs.count; i++) {
        const struct glslc_input *input = &command->inputs.items[i];
        struct task *task = &invocation->tasks[reason == NULL ? i : 0];
        const enum product product = shape(command, input, task);
        expect_output(invocation, input->name, product);
        if (reason == NULL)
            load(invocation, input, task, sources, product);
        else
            task_pass_through(task, reason);
    }
}

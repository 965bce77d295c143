#include "client/compilers/glslang.h"

#include "client/exec/passthrough.h"
#include "proto/base/shell.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *reason_to_pass_through(const struct invocation *invocation,
                                          struct sources *sources)
{
    const struct glslang_command *command = &invocation->glslang;
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        return "shaderd is disabled";
    if (command->uncached != NULL)
        return command->uncached;
    if (invocation->needs_own_streams)
        return "an output is a standard stream";
    if (command->may_embed_command && invocation->setup->working_folder[0] == '\0')
        return "the working folder has no name";
    if (sources_look(sources, command->input, false)->source == NULL)
        return "an input is not a regular file";
    return NULL;
}

void glslang_prepare(struct invocation *invocation, struct sources *sources)
{
    struct glslang_command *command = &invocation->glslang;
    glslang_command_parse(command, &invocation->arena, &invocation->typed.arguments);
    const enum product product = command->is_hex ? PRODUCT_HEX : PRODUCT_MODULE;
    if (command->output != NULL)
        VEC_PUSH(&invocation->arena, &invocation->typed.outputs,
                 (struct expected_output){command->output, product, command->uncached == NULL});

    /* How a file and the messages mix on one stream depends on the compiler's own buffers. */
    invocation->needs_own_streams = passthrough_stream_named(command->output) >= 0 ||
                                    passthrough_stream_named(command->depfile) >= 0;
    const char *reason = reason_to_pass_through(invocation, sources);
    if (reason != NULL)
        invocation_pass_through(invocation, reason, command->input);
    else
        invocation_add_tasks(invocation, 1);
    if (command->uncached != NULL)
        invocation_lift_limits(invocation);

    struct request *request = &invocation->tasks[0].request;
    request->flags = command->flags;
    if (reason != NULL)
        return;
    request->product = product;
    request->defines = command->defines;
    request->include_dirs = command->include_dirs;
    request->source_name = command->input;
    request->suffix = command->suffix;
    request->output_name = command->output;
    request->is_debug = command->is_debug;
    if (command->may_embed_command)
        request->command_line = shell_join(&invocation->arena, &invocation->typed.arguments);
    task_load_file(&invocation->tasks[0], sources);
    /* Such a command may be run twice on a miss, and an include that is a pipe can be read once. */
    if (command->may_embed_command && request->uncached != NULL)
        task_pass_through(&invocation->tasks[0], request->uncached);
}

static void put_escaped(struct buf *out, const char *name)
{
    for (; *name != '\0'; name++) {
        if (strchr(" :#[]\\", *name) != NULL)
            buf_putc(out, '\\');
        else if (*name == '$')
            buf_putc(out, '$');
        buf_putc(out, *name);
    }
}

static struct slice make_rule(const struct glslang_command *command, struct task *task)
{
    const struct strings headers = task_headers(task);
    struct buf rule = {0};
    put_escaped(&rule, command->target);
    buf_puts(&rule, ": ");
    put_escaped(&rule, command->input);
    for (size_t i = 0; i < headers.count; i++) {
        buf_putc(&rule, ' ');
        put_escaped(&rule, headers.items[i]);
    }
    buf_putc(&rule, '\n');
    return arena_take(&task->arena, &rule);
}

static bool complain_if(int error, const char *path, struct buf *errors)
{
    if (error != 0)
        buf_printf(errors, "shaderd: cannot write %s: %s\n", path, strerror(error));
    return error == 0;
}

int glslang_emit(struct invocation *invocation, struct buf *errors)
{
    const struct glslang_command *command = &invocation->glslang;
    struct task *task = &invocation->tasks[0];
    const struct result *result = &task->reply.result;
    struct buf printed = {0};
    if (result->echo != ECHO_NONE)
        buf_printf(result->echo == ECHO_ON_STDOUT ? &printed : errors, "%s\n", command->input);
    buf_append(&printed, result->printed);
    buf_append(errors, result->diagnostics);
    task_put_cause(task, errors);

    /* glslang does not care whether its messages can be written. */
    file_write_fd(STDOUT_FILENO, arena_take(&task->arena, &printed));
    bool is_done = result->outcome == OUTCOME_SUCCESS;
    if (is_done && command->depfile != NULL)
        is_done = complain_if(file_write(command->depfile, make_rule(command, task), NULL),
                              command->depfile, errors);
    if (is_done &&
        complain_if(file_write(command->output, result->artifact, NULL), command->output, errors))
        return EXIT_SUCCESS;
    return result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
}

#include "client/compilers/glslang.h"

#include "proto/base/shell.h"

#include <stdlib.h>
#include <string.h>

void glslang_prepare(struct invocation *invocation, struct sources *sources)
{
    struct glslang_command *command = &invocation->glslang;
    glslang_command_parse(command, &invocation->arena, &invocation->typed.arguments);
    const enum product product = command->is_hex ? PRODUCT_HEX : PRODUCT_MODULE;
    if (command->output != NULL)
        VEC_PUSH(&invocation->arena, &invocation->typed.outputs,
                 (struct expected_output){command->output, product, command->uncached == NULL});

    const char *reason = command->uncached;
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        reason = "shaderd is disabled";
    else if (reason == NULL && sources_look(sources, command->input, false)->source == NULL)
        reason = "an input is not a regular file";
    if (reason != NULL)
        invocation_pass_through(invocation, reason, command->input);
    else
        invocation_add_tasks(invocation, 1);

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
    put_escaped(&rule, command->output);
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

    bool opened = false;
    bool is_done = complain_if(invocation_write("-", arena_take(&task->arena, &printed), &opened),
                               "to standard output", errors);
    is_done = is_done && result->outcome == OUTCOME_SUCCESS;
    if (is_done && command->depfile != NULL)
        is_done = complain_if(file_write(command->depfile, make_rule(command, task), NULL),
                              command->depfile, errors);
    if (is_done &&
        complain_if(file_write(command->output, result->artifact, NULL), command->output, errors))
        return EXIT_SUCCESS;
    return result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
}

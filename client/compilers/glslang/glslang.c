#include "client/compilers/glslang/glslang.h"

#include "client/compilers/glslang/command.h"
#include "client/compilers/glslang/debug_info.h"
#include "client/compilers/glslang/flags.h"
#include "client/compilers/invocation.h"
#include "client/exec/passthrough.h"
#include "proto/rule_path.h"

#include <stdlib.h>
#include <string.h>

enum { EXIT_COMPILE_FAILED = 2, EXIT_LINK_FAILED = 3 };

static const char *reason_to_pass_through(const struct invocation *invocation,
                                          struct sources *sources)
{
    const struct glslang_command *command = glslang_command_of(invocation->parsed);
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        return "shaderd is disabled";
    if (command->parsed.why_not_plain != NULL)
        return command->parsed.why_not_plain;
    if (invocation->needs_own_streams)
        return "an output is a standard stream";
    if (command->input.may_embed_command && invocation->setup->working_folder[0] == '\0')
        return "the working folder has no name";
    if (sources_look(sources, command->input.source_name, false)->source == NULL)
        return "an input is not a regular file";
    return NULL;
}

static void prepare(struct invocation *invocation, struct sources *sources)
{
    const struct glslang_command *command = glslang_command_of(invocation->parsed);
    const struct parsed_input *input = &command->input;
    /*
     * If an output goes to the same stream as the messages, their order depends on the compiler's
     * buffering, which shaderd cannot reproduce.
     */
    invocation->needs_own_streams = passthrough_leads_to_stream(input->output.path) ||
                                    passthrough_leads_to_stream(command->depfile);
    const char *reason = reason_to_pass_through(invocation, sources);
    if (reason != NULL)
        invocation_pass_through(invocation, reason, command->input.source_name);
    else
        invocation_add_tasks(invocation, 1);
    if (command->parsed.why_not_plain != NULL)
        invocation_lift_limits(invocation);

    struct request *request = &invocation->tasks[0].request;
    request->flags = input->flags;
    if (reason != NULL)
        return;
    task_set_input(&invocation->tasks[0], input);
    if (command->input.may_embed_command)
        task_embed_arguments(&invocation->tasks[0], &invocation->typed.arguments);
    task_load_file(&invocation->tasks[0], sources);
    /*
     * If the result cannot be stored, run the command as typed. The module then holds the caller's
     * arguments, and nothing has to be restored.
     */
    if (command->input.may_embed_command && request->uncached != NULL)
        task_pass_through(&invocation->tasks[0], request->uncached);
}

static struct strings run_arguments(struct arena *arena, const struct request *request,
                                    const char *depfile)
{
    (void)request;
    struct strings arguments = {0};
    VEC_PUSH(arena, &arguments, "--depfile");
    VEC_PUSH(arena, &arguments, depfile);
    return arguments;
}

static void read_messages(struct arena *arena, const struct request *request, struct result *result)
{
    const struct slice echo = slice_of(arena_printf(arena, "%s\n", request->source_name));
    if (slice_starts_with(result->printed, echo)) {
        result->echo = ECHO_ON_STDOUT;
        result->printed = slice_after(result->printed, echo.size);
    } else if (slice_starts_with(result->diagnostics, echo)) {
        result->echo = ECHO_ON_STDERR;
        result->diagnostics = slice_after(result->diagnostics, echo.size);
    }
    if (result->outcome != OUTCOME_ERROR || result->exit_status == EXIT_COMPILE_FAILED ||
        result->exit_status == EXIT_LINK_FAILED)
        return;
    /* For a source without a stage, glslang prints all of its help, and no cause. */
    const bool prints_help = slice_starts_with(result->printed, SLICE("Usage:"));
    if (prints_help)
        result->printed = SLICE("");
    result_fail(result, OUTCOME_UNSUPPORTED,
                prints_help
                    ? "glslang does not know its stage, or a flag's value; -S STAGE names a stage"
                    : "the compiler did not take the command");
}

static struct slice make_rule(const struct glslang_command *command, struct task *task)
{
    const struct strings headers = task_headers(task);
    struct buf rule = {0};
    rule_path_put(&rule, command->target);
    buf_puts(&rule, ": ");
    rule_path_put(&rule, command->input.source_name);
    for (size_t i = 0; i < headers.count; i++) {
        buf_putc(&rule, ' ');
        rule_path_put(&rule, headers.items[i]);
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

static int emit(struct invocation *invocation, struct buf *errors)
{
    const struct glslang_command *command = glslang_command_of(invocation->parsed);
    struct task *task = &invocation->tasks[0];
    const struct result *result = &task->reply.result;
    struct buf printed = {0};
    if (result->echo != ECHO_NONE)
        buf_printf(result->echo == ECHO_ON_STDOUT ? &printed : errors, "%s\n",
                   command->input.source_name);
    buf_append(&printed, result->printed);
    buf_append(errors, result->diagnostics);
    task_put_cause(task, errors);

    /* Like glslang, this ignores whether the messages can be written. */
    handle_write(handle_stdout(), arena_take(&task->arena, &printed));
    bool is_done = result->outcome == OUTCOME_SUCCESS;
    if (is_done && command->depfile != NULL)
        is_done = complain_if(file_write(command->depfile, make_rule(command, task), NULL),
                              command->depfile, errors);
    if (is_done && complain_if(file_write(command->input.output.path, result->artifact, NULL),
                               command->input.output.path, errors))
        return EXIT_SUCCESS;
    return result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
}

const struct compiler glslang_compiler = {
    .dialect = DIALECT_GLSLANG,
    .names_in_sdk = (const char *const[]){"glslangValidator", "glslang", NULL},
    .names_on_path = (const char *const[]){"glslang", "glslangValidator", NULL},
    .probe_flags = {(const char *[]){"--target-env", "vulkan1.3"}, 2, 2},
    .no_optimizer_flag = "-Od",
    .escapes_depfile = true,
    .ignores_closed_stdout = true,
    .reads_unwritten_heap = true,
    .parse = glslang_command_parse,
    .take_flag = glslang_take_flag,
    .apply_flags = glslang_apply_flags,
    .prepare = prepare,
    .run_arguments = run_arguments,
    .read_messages = read_messages,
    .restore_arguments = glslang_restore_arguments,
    .emit = emit,
};

#include "client/compilers/invocation.h"

#include "proto/base/path.h"
#include "proto/base/shell.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void invocation_add_tasks(struct invocation *invocation, size_t count)
{
    invocation->tasks = ARENA_NEW(&invocation->arena, struct task, count);
    invocation->task_count = count;
    for (size_t i = 0; i < count; i++) {
        task_init(&invocation->tasks[i], invocation->setup);
        invocation->tasks[i].request.is_typed = true;
        invocation->tasks[i].request.command = invocation->command;
    }
}

void invocation_pass_through(struct invocation *invocation, const char *reason,
                             const char *source_name)
{
    invocation_add_tasks(invocation, 1);
    invocation->tasks[0].request.source_name = source_name != NULL ? source_name : "";
    task_pass_through(&invocation->tasks[0], reason);
}

void invocation_lift_limits(struct invocation *invocation)
{
    invocation->tasks[0].request.limits = (struct limits){INT64_MAX, INT64_MAX};
}

static void expect_output(struct invocation *invocation, struct expected_output output)
{
    if (output.path != NULL && output.product != PRODUCT_NONE)
        VEC_PUSH(&invocation->arena, &invocation->typed.outputs, output);
}

void invocation_init(struct invocation *invocation, const struct setup *setup,
                     struct sources *sources, const struct strings *arguments)
{
    *invocation = (struct invocation){
        .setup = setup,
        .typed = {.program = setup_command_line_program(setup), .arguments = *arguments},
    };
    if (invocation->typed.program != NULL)
        invocation->typed.name =
            setup->typed_name != NULL ? setup->typed_name : path_name(invocation->typed.program);
    invocation->command = arena_printf(&invocation->arena, "%s %s", setup->command,
                                       shell_join(&invocation->arena, arguments));
    invocation->parsed = setup->compiler->parse(&invocation->arena, sources, "", arguments);
    for (size_t i = 0; i < invocation->parsed->inputs.count; i++) {
        const struct parsed_input *input = &invocation->parsed->inputs.items[i];
        expect_output(invocation, input->output);
        for (size_t j = 0; j < input->more_outputs.count; j++)
            expect_output(invocation, input->more_outputs.items[j]);
    }
    setup->compiler->prepare(invocation, sources);

    /*
     * Only the first unfinished task may fall back to the typed command, because one run of that
     * command handles all of the inputs.
     */
    for (size_t i = 0; i < invocation->task_count; i++) {
        if (invocation->tasks[i].state != TASK_DONE) {
            invocation->tasks[i].typed = &invocation->typed;
            break;
        }
    }
}

bool invocation_review(struct invocation *invocation)
{
    bool has_unsent = false;
    for (size_t i = 0; i < invocation->task_count; i++) {
        struct task *task = &invocation->tasks[i];
        /*
         * If the source is this process's standard input, as with /dev/stdin, a cached error may
         * come from a run in which the compiler found that stream empty.
         */
        if (task->reply.result.outcome == OUTCOME_ERROR && task_was_cached(task) &&
            task->source != NULL && task->source->path != NULL &&
            stamp_equal(stamp_of_path(task->request.source_name),
                        stamp_of_handle(handle_stdin()))) {
            task->request.recaches = true;
            task->state = TASK_UNSENT;
            has_unsent = true;
        }
    }
    return has_unsent;
}

int invocation_write(const char *path, struct slice bytes, bool *opened)
{
    *opened = true;
    return text_equal(path, "-") ? handle_write(handle_stdout(), bytes)
                                 : file_write(path, bytes, opened);
}

static int emit_passthrough(const struct task *task, struct buf *errors)
{
    const struct result *result = &task->reply.result;
    int error = handle_write(handle_stdout(), result->printed);
    if (error == EBADF && task->compiler->ignores_closed_stdout)
        error = 0;
    buf_append(errors, result->diagnostics);
    task_put_cause(task, errors);
    if (error != 0)
        buf_printf(errors, "shaderd: cannot write to standard output: %s\n", strerror(error));
    if (result->outcome == OUTCOME_SUCCESS && error == 0)
        return EXIT_SUCCESS;
    return result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
}

int invocation_emit(struct invocation *invocation, struct buf *errors)
{
    for (size_t i = 0; i < invocation->task_count; i++) {
        if (task_is_passthrough(&invocation->tasks[i]))
            return emit_passthrough(&invocation->tasks[i], errors);
    }
    return invocation->setup->compiler->emit(invocation, errors);
}

void invocation_close(struct invocation *invocation)
{
    for (size_t i = 0; i < invocation->task_count; i++)
        task_close(&invocation->tasks[i]);
    arena_close(&invocation->arena);
}

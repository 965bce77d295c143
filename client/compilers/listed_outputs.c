#include "client/compilers/listed_outputs.h"

#include "client/exec/passthrough.h"
#include "proto/base/path.h"
#include "proto/outputs.h"
#include "proto/placeholders.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *listed_outputs_add(struct parsed_input *input, struct arena *arena,
                               struct expected_output output, enum output_place place,
                               const char *extension)
{
    const size_t index = input->outputs.count;
    const char *name =
        place == OUTPUT_TEMPORARY ? outputs_make_up_name(arena, index, extension) : output.path;
    VEC_PUSH(arena, &input->outputs, (struct request_output){output.product, place, name});
    if (index == 0)
        input->output = output;
    else
        VEC_PUSH(arena, &input->more_outputs, output);
    input->product = outputs_product(&input->outputs);
    return placeholder_for_output(arena, index);
}

static const char *typed_path(const struct parsed_input *input, size_t index)
{
    return index == 0 ? input->output.path : input->more_outputs.items[index - 1].path;
}

/*
 * Returns whether a file can be created at `path`. If not, the command must run as typed, because
 * the compiler has its own message and exit status for that case.
 */
static bool can_create(struct arena *arena, const char *path)
{
    const enum file_kind kind = stamp_kind(stamp_of_path(path));
    const char *folder = path_resolve(arena, path_folder(arena, path), ".");
    return kind == FILE_ABSENT
               ? path_name(path)[0] != '\0' && stamp_kind(stamp_of_path(folder)) == FILE_FOLDER
               : kind != FILE_FOLDER;
}

static const char *check_outputs(struct invocation *invocation, const struct parsed_input *input)
{
    const char *reason = input->outputs.count == 0 ? "the command has no output" : NULL;
    struct strings paths = {0};
    for (size_t i = 0; i < input->outputs.count; i++) {
        const char *path = typed_path(input, i);
        if (input->outputs.items[i].place == OUTPUT_ON_STDOUT)
            continue;
        if (input->outputs.items[i].place == OUTPUT_IN_FOLDER) {
            if (stamp_kind(stamp_of_path(path)) != FILE_FOLDER)
                reason = "an output cannot be created";
            continue;
        }
        /*
         * If an output goes to the same stream as the messages, their order depends on the
         * compiler's buffering, which shaderd cannot reproduce.
         */
        invocation->needs_own_streams |= passthrough_leads_to_stream(path);
        if (!can_create(&invocation->arena, path))
            reason = "an output cannot be created";
        path = path_normalize(&invocation->arena, path);
        if (strings_contain(&paths, path))
            reason = "two outputs have the same path";
        VEC_PUSH(&invocation->arena, &paths, path);
    }
    return invocation->needs_own_streams ? "an output is a standard stream" : reason;
}

static const char *reason_to_pass_through(struct invocation *invocation, struct sources *sources)
{
    const struct parsed_command *parsed = invocation->parsed;
    const char *output_problem =
        parsed->inputs.count > 0 ? check_outputs(invocation, &parsed->inputs.items[0]) : NULL;
    if (settings_is_on(&invocation->setup->settings, SETTING_DISABLE))
        return "shaderd is disabled";
    if (parsed->why_not_plain != NULL || output_problem != NULL)
        return parsed->why_not_plain != NULL ? parsed->why_not_plain : output_problem;
    for (size_t i = 0; i < invocation->typed.arguments.count; i++) {
        if (placeholder_is_like(invocation->typed.arguments.items[i]))
            return "an argument starts with '<'";
    }
    if (invocation->setup->working_folder[0] == '\0')
        return "the working folder has no name";
    if (sources_look(sources, parsed->inputs.items[0].source_name, false)->source == NULL)
        return "an input is not a regular file";
    return NULL;
}

void listed_outputs_prepare(struct invocation *invocation, struct sources *sources)
{
    const struct parsed_command *parsed = invocation->parsed;
    const struct parsed_input *input = parsed->inputs.count > 0 ? &parsed->inputs.items[0] : NULL;
    const char *reason = reason_to_pass_through(invocation, sources);
    if (reason != NULL || input == NULL) {
        invocation_pass_through(invocation, reason, input != NULL ? input->source_name : NULL);
        if (parsed->why_not_plain != NULL)
            invocation_lift_limits(invocation);
        return;
    }
    invocation_add_tasks(invocation, 1);
    struct task *task = &invocation->tasks[0];
    task_set_input(task, input);
    task_load_file(task, sources);
    /* The real compiler may well manage inputs that are too many or too large for a request. */
    if (task->state == TASK_DONE)
        task_pass_through(task, "the inputs are past a limit");
    else if (task->request.uncached != NULL)
        task_pass_through(task, task->request.uncached);
}

/*
 * Writes one output. Returns 0 or an errno value, and sets `path` to what a message should call the
 * output.
 */
static int write_output(struct invocation *invocation, size_t index, const char **path)
{
    const struct parsed_input *input = &invocation->parsed->inputs.items[0];
    const struct result *result = &invocation->tasks[0].reply.result;
    const enum output_place place = input->outputs.items[index].place;
    *path = place == OUTPUT_ON_STDOUT ? "standard output" : typed_path(input, index);
    if (place == OUTPUT_ON_STDOUT)
        return handle_write(handle_stdout(), outputs_get(result, index));
    if (place == OUTPUT_IN_FOLDER) {
        const char *name =
            invocation->setup->compiler->name_output(&invocation->arena, outputs_get(result, 0));
        if (name == NULL)
            return EINVAL;
        *path = path_resolve(&invocation->arena, *path, name);
    }
    const struct compiler *compiler = invocation->setup->compiler;
    if (compiler->write_output == NULL)
        return file_write(*path, outputs_get(result, index), NULL);
    const char **paths = ARENA_NEW(&invocation->arena, const char *, input->outputs.count);
    for (size_t i = 0; i < input->outputs.count; i++)
        paths[i] = typed_path(input, i);
    return compiler->write_output(&invocation->arena, &invocation->tasks[0].request, index, paths,
                                  outputs_get(result, index));
}

int listed_outputs_emit(struct invocation *invocation, struct buf *errors)
{
    const struct parsed_input *input = &invocation->parsed->inputs.items[0];
    const struct task *task = &invocation->tasks[0];
    const struct result *result = &task->reply.result;
    handle_write(handle_stdout(), result->printed);
    buf_append(errors, result->diagnostics);
    task_put_cause(task, errors);
    if (result->outcome != OUTCOME_SUCCESS)
        return result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
    for (size_t i = 0; i < input->outputs.count; i++) {
        const char *path = NULL;
        const int error = write_output(invocation, i, &path);
        if (error != 0) {
            buf_printf(errors, "shaderd: cannot write %s: %s\n", path, strerror(error));
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}

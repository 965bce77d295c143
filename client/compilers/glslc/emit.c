/* Writes the files and messages that glslc would have, from the tasks' results. */
#include "client/compilers/glslc/help.h"
#include "client/compilers/glslc/operations.h"
#include "proto/base/path.h"
#include "proto/spirv.h"

#include <stdlib.h>
#include <string.h>

enum { WORDS_PER_LINE = 4 };

static bool write_or_complain(const char *path, struct slice bytes, struct buf *errors)
{
    bool opened = false;
    const int error = invocation_write(path, bytes, &opened);
    if (error != 0 && !opened)
        buf_printf(errors, "glslc: error: cannot open output file: '%s': %s\n", path,
                   strerror(error));
    else if (error != 0 && text_equal(path, "-"))
        buf_printf(errors, "glslc: error: error writing to standard output\nshaderd: %s\n",
                   strerror(error));
    else if (error != 0)
        buf_printf(errors, "glslc: error: error writing to output file: '%s'\nshaderd: %s: %s\n",
                   path, path, strerror(error));
    return error == 0;
}

static void put_no_stage(const char *name, struct buf *errors)
{
    const char *extension = path_extension(name);
    if (text_equal(extension, "glsl") || text_equal(extension, "hlsl"))
        buf_printf(
            errors,
            "glslc: error: '%s': .%s file encountered but no -fshader-stage specified ahead\n",
            name, extension);
    else if (text_equal(name, STDIN_NAME))
        buf_puts(
            errors,
            "glslc: error: '-': -fshader-stage required when input is from standard input \"-\"\n");
    else
        buf_printf(errors, "glslc: error: '%s': file not recognized: File format not recognized\n",
                   name);
}

/* Returns the depfile's rule. Like glslc, this does not escape the names. */
static struct slice make_rule(const struct glslc_command *command, struct task *task,
                              const char *stem)
{
    const struct strings headers = task_headers(task);
    struct buf rule = {0};
    buf_printf(&rule, "%s: %s", command->target != NULL ? command->target : stem,
               task->request.source_name);
    for (size_t i = 0; i < headers.count; i++)
        buf_printf(&rule, " %s", headers.items[i]);
    buf_putc(&rule, '\n');
    return arena_take(&task->arena, &rule);
}

static struct slice format_artifact(const struct glslc_command *command, struct task *task)
{
    if (command->format != FORMAT_NUMBERS && command->format != FORMAT_C)
        return task->reply.result.artifact;
    struct buf text = {0};
    buf_puts(&text, command->format == FORMAT_C ? "{" : "");
    spirv_to_hex(&text, task->reply.result.artifact, WORDS_PER_LINE);
    buf_puts(&text, command->format == FORMAT_C ? "}\n" : "\n");
    return arena_take(&task->arena, &text);
}

/* Writes the depfile and then the output. The depfile is written after a compile error too. */
static bool write_files(const struct glslc_command *command, const char *input, struct task *task,
                        struct buf *errors)
{
    struct slice output = format_artifact(command, task);
    if (command->dependencies != DEPENDENCIES_NONE) {
        const char *stem = glslc_command_stem(command, &task->arena, input);
        const struct slice rule = make_rule(command, task, stem);
        const char *depfile =
            command->depfile != NULL ? command->depfile : arena_printf(&task->arena, "%s.d", stem);
        if (command->dependencies == DEPENDENCIES_AS_OUTPUT)
            output = rule;
        else if (!write_or_complain(depfile, rule, errors))
            return false;
    }
    return task->reply.result.outcome == OUTCOME_SUCCESS &&
           write_or_complain(task->request.output_name, output, errors);
}

static bool emit_input(const struct glslc_command *command, const char *input, struct task *task,
                       struct buf *errors)
{
    const struct result *result = &task->reply.result;
    if (result->outcome == OUTCOME_NO_STAGE) {
        put_no_stage(task->request.source_name, errors);
        return false;
    }
    if (result->outcome == OUTCOME_SUCCESS && result->product == PRODUCT_NONE)
        return true;
    struct buf write_errors = {0};
    const bool is_written =
        result_is_lasting(result) && write_files(command, input, task, &write_errors);
    /* If glslc cannot open an output file, it stops before it prints any warning. */
    if (result->outcome != OUTCOME_SUCCESS || is_written)
        buf_append(errors, result->diagnostics);
    buf_append(errors, buf_slice(&write_errors));
    buf_close(&write_errors);
    return is_written &&
           (result->printed.size == 0 || write_or_complain("-", result->printed, errors));
}

static void put_reserved_name_warnings(const struct strings *defines, struct buf *errors)
{
    for (size_t i = 0; i < defines->count; i++) {
        const struct slice name = {defines->items[i], strcspn(defines->items[i], "=")};
        if (slice_contains(name, SLICE("__")))
            buf_printf(
                errors,
                "glslc: warning: names containing consecutive underscores are reserved: -D%s\n",
                defines->items[i]);
    }
}

static void put_summary(uint64_t warnings, uint64_t error_count, struct buf *errors)
{
    if (warnings > 0)
        buf_printf(errors, "%ju warning%s%s", (uintmax_t)warnings, text_plural(warnings),
                   error_count > 0 ? " and " : "");
    if (error_count > 0)
        buf_printf(errors, "%ju error%s", (uintmax_t)error_count, text_plural(error_count));
    if (warnings + error_count > 0)
        buf_puts(errors, " generated.\n");
}

static int emit_without_compiler(struct invocation *invocation, struct buf *errors)
{
    const struct glslc_command *command = glslc_command_of(invocation->parsed);
    if (command->goal == GOAL_COMPILE) {
        buf_printf(errors, "glslc: error: %s\n", command->flags.problem);
        return EXIT_FAILURE;
    }
    return write_or_complain("-", glslc_help(&invocation->arena, command->goal), errors)
               ? EXIT_SUCCESS
               : EXIT_FAILURE;
}

int glslc_emit(struct invocation *invocation, struct buf *errors)
{
    if (invocation->task_count == 0)
        return emit_without_compiler(invocation, errors);
    const struct glslc_command *command = glslc_command_of(invocation->parsed);
    put_reserved_name_warnings(&command->flags.defines, errors);
    int status = EXIT_SUCCESS;
    uint64_t warnings = 0;
    uint64_t error_count = 0;
    for (size_t i = 0; i < invocation->task_count; i++) {
        struct task *task = &invocation->tasks[i];
        const struct result *result = &task->reply.result;
        if (!emit_input(command, command->inputs.items[i].name, task, errors))
            status = result->exit_status != 0 ? (int)result->exit_status : EXIT_FAILURE;
        task_put_cause(task, errors);
        warnings += result->warnings;
        error_count += result->errors;
    }
    put_summary(warnings, error_count, errors);
    return status;
}

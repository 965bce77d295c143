#include "client/exec/captured_run.h"

#include "client/exec/arguments.h"
#include "client/exec/compiler_exit.h"
#include "client/exec/disk_inputs.h"
#include "client/exec/temporary_folder.h"
#include "client/includes/graph.h"
#include "client/includes/listed_includes.h"
#include "proto/base/path.h"

#include <stdlib.h>
#include <string.h>

#define INPUT_CHANGED "an input changed during the compile"

enum { GLSLANG_COMPILE_FAILED = 2, GLSLANG_LINK_FAILED = 3 };

static struct strings arguments_for(const struct captured_run *captured, struct task *task,
                                    const char *program)
{
    struct arena *arena = &task->arena;
    struct request request = task->request;
    request.source_name =
        disk_inputs_start_at_stdin(task)
            ? "-"
            : source_copy_path(&captured->source_copy, arena, request.source_name);
    request.include_dirs = (struct strings){0};
    for (size_t i = 0; i < task->request.include_dirs.count; i++)
        VEC_PUSH(
            arena, &request.include_dirs,
            source_copy_path(&captured->source_copy, arena, task->request.include_dirs.items[i]));

    struct strings arguments = {0};
    VEC_PUSH(arena, &arguments, program);
    if (request.dialect == DIALECT_GLSLC)
        VEC_PUSH(arena, &arguments, "-MD");
    VEC_PUSH(arena, &arguments, request.dialect == DIALECT_GLSLC ? "-MF" : "--depfile");
    VEC_PUSH(arena, &arguments, captured->depfile);
    if (request.product == PRODUCT_DISASSEMBLY || request.product == PRODUCT_PREPROCESSED)
        VEC_PUSH(arena, &arguments, request.product == PRODUCT_DISASSEMBLY ? "-S" : "-E");
    const struct strings rest = arguments_for_request(arena, &request, captured->output);
    strings_extend(arena, &arguments, &rest);
    return arguments;
}

int captured_run_prepare(struct captured_run *captured, struct task *task,
                         const struct setup *setup, bool uses_copy)
{
    struct arena *arena = &task->arena;
    const int error = temporary_folder_make(arena, setup, &captured->folder);
    if (error != 0)
        return error;
    captured->output = path_resolve(arena, captured->folder, "output");
    captured->depfile = path_resolve(arena, captured->folder, "depfile");
    /* All of a set is built from the files as first read. A command line reads what is there. */
    if (uses_copy || disk_inputs_are_altered(task) ||
        (!task->request.is_typed && !disk_inputs_are_unchanged(task)))
        return source_copy_make(&captured->source_copy, arena, &task->request,
                                path_resolve(arena, captured->folder, "inputs"));
    return 0;
}

int captured_run_start(const struct captured_run *captured, struct task *task, const char *program,
                       struct process *process)
{
    const struct process_spec spec = {
        .arguments = arguments_for(captured, task, program),
        .environment = setup_compiler_environment(&task->arena, program),
        /* Otherwise it shares ours, so that /dev/stdin means to it what it meant to us. */
        .input = disk_inputs_start_at_stdin(task) ? &task->source->content.bytes : NULL,
        .folder = captured->source_copy.folder,
    };
    return process_start(process, &spec);
}

void captured_run_close(struct captured_run *captured)
{
    if (captured->folder != NULL)
        file_remove_tree(captured->folder);
    *captured = (struct captured_run){0};
}

static struct slice read_capture(struct arena *arena, const char *path)
{
    struct slice bytes = SLICE("");
    file_read(arena, path, 2 * (size_t)LIMIT_OUTPUT_SIZE, &bytes);
    return bytes;
}

/* Takes the counts from a closing "1 warning and 2 errors generated.", and drops that line. */
static void take_glslc_summary(struct arena *arena, struct result *result)
{
    const struct slice text = slice_trim(result->diagnostics);
    const char *newline = text.size > 0 ? memrchr(text.data, '\n', text.size) : NULL;
    const struct slice last =
        slice_after(text, newline != NULL ? (size_t)(newline + 1 - text.data) : 0);
    const char *line = arena_copy(arena, last).data;
    const char *ending = strrchr(line, ' ');
    if (ending == NULL || !text_equal(ending, " generated.") || strtoul(line, NULL, 10) == 0)
        return;
    const char *second = strstr(line, " and ");
    if (strstr(line, " warning") != NULL)
        result->warnings = (uint32_t)strtoul(line, NULL, 10);
    if (strstr(line, " error") != NULL)
        result->errors =
            (uint32_t)strtoul(second != NULL ? second + strlen(" and ") : line, NULL, 10);
    result->diagnostics.size = (size_t)(last.data - result->diagnostics.data);
}

static void interpret_glslc(struct arena *arena, struct result *result)
{
    /* These are about the command line, and are made afresh for each caller. */
    for (struct slice line;
         slice_starts_with(result->diagnostics, SLICE("glslc: warning: names containing"));)
        slice_split(&result->diagnostics, '\n', &line);
    take_glslc_summary(arena, result);
    const struct slice text = result->diagnostics;
    if (result->outcome != OUTCOME_ERROR)
        return;
    if (result->exit_status != EXIT_FAILURE) {
        result_fail(result, OUTCOME_CRASH,
                    arena_printf(arena, "the compiler exited with status %u", result->exit_status));
    } else if (slice_starts_with(text, SLICE("glslc: error: '")) &&
               (slice_contains(text, SLICE(" -fshader-stage ")) ||
                slice_contains(text, SLICE("file not recognized")))) {
        result->diagnostics = SLICE("");
        result_fail(result, OUTCOME_NO_STAGE, NULL);
    } else if (slice_starts_with(text, SLICE("glslc: error: "))) {
        result_fail(result, OUTCOME_UNSUPPORTED, "the compiler did not take the command");
    }
}

static void interpret_glslang(struct arena *arena, const struct request *request,
                              struct result *result)
{
    const struct slice echo = slice_of(arena_printf(arena, "%s\n", request->source_name));
    if (slice_starts_with(result->printed, echo)) {
        result->echo = ECHO_ON_STDOUT;
        result->printed = slice_after(result->printed, echo.size);
    } else if (slice_starts_with(result->diagnostics, echo)) {
        result->echo = ECHO_ON_STDERR;
        result->diagnostics = slice_after(result->diagnostics, echo.size);
    }
    if (result->outcome == OUTCOME_ERROR && result->exit_status != GLSLANG_COMPILE_FAILED &&
        result->exit_status != GLSLANG_LINK_FAILED)
        result_fail(result, OUTCOME_UNSUPPORTED, "the compiler did not take the command");
}

static bool scan_is_doubtful(const struct request *request)
{
    for (size_t i = 0; i < request->files.count; i++) {
        if (graph_source(request, i)->scan.is_doubtful)
            return true;
    }
    return false;
}

/* Sets the trace, and returns why the result must not be stored, or null. */
static const char *check_inputs(const struct captured_run *captured, struct task *task,
                                struct result *result)
{
    struct arena *arena = &task->arena;
    const struct request *request = &task->request;
    const struct slice depfile =
        source_copy_unmap(&captured->source_copy, arena, read_capture(arena, captured->depfile));
    struct slice listing;
    if (!listed_includes_read(arena, request, depfile, &listing)) {
        if (result->outcome == OUTCOME_SUCCESS || scan_is_doubtful(request))
            return "the compiler did not list its includes";
    } else if (!listed_includes_to_trace(arena, request, listing, &result->trace)) {
        task->unscanned = listed_includes_split(arena, listing);
        return "an include could not be scanned";
    }
    if (captured->source_copy.root != NULL &&
        slice_contains(result->artifact, slice_of(captured->source_copy.root)))
        return "the module shows a temporary path";
    /* A copy has no links, so it may lack a file that the compiler would have found on disk. */
    if (captured->source_copy.root != NULL && result->outcome != OUTCOME_SUCCESS &&
        !disk_inputs_are_altered(task))
        return INPUT_CHANGED;
    return captured->has_read_changed_input ? INPUT_CHANGED : NULL;
}

struct result captured_run_finish(struct captured_run *captured, struct task *task,
                                  const struct process_end *end)
{
    struct arena *arena = &task->arena;
    struct result result = compiler_exit_judge(arena, end);
    result.diagnostics = source_copy_unmap(&captured->source_copy, arena, result.diagnostics);
    result.printed = source_copy_unmap(&captured->source_copy, arena, result.printed);
    if (task->request.dialect == DIALECT_GLSLC)
        interpret_glslc(arena, &result);
    else
        interpret_glslang(arena, &task->request, &result);
    const struct slice made = source_copy_unmap_module(&captured->source_copy, arena,
                                                       read_capture(arena, captured->output));
    if (compiler_exit_is_clean(end))
        result_succeed(&result, task->request.product, made);
    /* The typed command writes to another place, and may still work. It is checked too. */
    if (!temporary_folder_has_room(arena, captured->folder))
        result_fail(&result, task->typed != NULL ? OUTCOME_UNSUPPORTED : OUTCOME_FAULT,
                    "the temporary folder is full");
    else if (compiler_exit_is_clean(end) && result.outcome == OUTCOME_CRASH && task->typed != NULL)
        result_fail(&result, OUTCOME_UNSUPPORTED, "the compiler made no complete module");
    captured->has_read_changed_input =
        captured->source_copy.root == NULL && !disk_inputs_are_unchanged(task);
    if (result_is_lasting(&result))
        result.uncached = check_inputs(captured, task, &result);
    return result;
}

bool captured_run_shows_own_command(const struct captured_run *captured, struct task *task,
                                    const struct result *result)
{
    return slice_contains(result_module(result, &task->arena), slice_of(captured->output));
}

void captured_run_adopt_output(struct task *task, struct result *result)
{
    struct arena *arena = &task->arena;
    struct slice bytes = SLICE("");
    if (stamp_kind(stamp_of_path(task->request.output_name)) == FILE_REGULAR)
        file_read(arena, task->request.output_name, LIMIT_OUTPUT_SIZE, &bytes);
    result_succeed(result, task->request.product, bytes);

    /* Anyone can write to that file. Only this very command leaves its own words there. */
    struct buf words = {0};
    for (size_t i = 0; i < task->typed->arguments.count; i++)
        buf_printf(&words, "%s%s", i > 0 ? " " : "", task->typed->arguments.items[i]);
    if (!slice_contains(result_module(result, arena), arena_take(arena, &words)))
        result_fail(result, OUTCOME_UNSUPPORTED, EXTERNAL_SHOWS_COMMAND);
    else if (!disk_inputs_are_unchanged(task))
        result->uncached = INPUT_CHANGED;
}

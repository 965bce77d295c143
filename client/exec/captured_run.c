#include "client/exec/captured_run.h"

#include "client/exec/arguments.h"
#include "client/exec/compiler_exit.h"
#include "client/exec/disk_inputs.h"
#include "client/exec/temporary_folder.h"
#include "client/includes/graph.h"
#include "client/includes/listed_includes.h"
#include "proto/base/path.h"

#define INPUT_CHANGED "an input changed during the compile"

static struct strings arguments_for(const struct captured_run *captured, struct task *task)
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

    struct strings arguments = task->compiler->run_arguments(arena, &request, captured->depfile);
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
    /* A manifest's variants must all see the files as first read. A typed command need not. */
    if (uses_copy || disk_inputs_are_altered(task) ||
        (!task->request.is_typed && !disk_inputs_are_unchanged(task)))
        return source_copy_make(&captured->source_copy, arena, &task->request,
                                path_resolve(arena, captured->folder, "inputs"));
    return 0;
}

struct process_spec captured_run_command(const struct captured_run *captured, struct task *task,
                                         const char *program)
{
    struct strings words = {0};
    VEC_PUSH(&task->arena, &words, program);
    const struct strings arguments = arguments_for(captured, task);
    strings_extend(&task->arena, &words, &arguments);
    return (struct process_spec){
        .arguments = words,
        .environment = setup_compiler_environment(&task->arena, program),
        /* Otherwise it shares our standard input, which an input named /dev/stdin needs. */
        .input = disk_inputs_start_at_stdin(task) ? &task->source->content.bytes : NULL,
        .folder = captured->source_copy.folder,
    };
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
    const struct slice depfile = source_copy_unmap(
        &captured->source_copy, arena, process_text(arena, read_capture(arena, captured->depfile)));
    struct slice listing;
    if (!listed_includes_read(arena, request, depfile, task->compiler->escapes_depfile, &listing)) {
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

/* The output as the caller's own command would have made it. */
static struct slice read_output(const struct captured_run *captured, struct task *task)
{
    struct arena *arena = &task->arena;
    struct slice output = read_capture(arena, captured->output);
    if (task->request.command_line != NULL) {
        const struct strings used = arguments_for(captured, task);
        output = task->compiler->restore_arguments(arena, task->request.product, output, &used,
                                                   &task->embedded_arguments);
    }
    return source_copy_unmap_module(&captured->source_copy, arena, output);
}

struct result captured_run_finish(struct captured_run *captured, struct task *task,
                                  const struct process_end *end)
{
    struct arena *arena = &task->arena;
    struct result result = compiler_exit_judge(arena, end);
    result.diagnostics =
        source_copy_unmap(&captured->source_copy, arena, process_text(arena, result.diagnostics));
    result.printed =
        source_copy_unmap(&captured->source_copy, arena, process_text(arena, result.printed));
    task->compiler->read_messages(arena, &task->request, &result);
    if (compiler_exit_is_clean(end))
        result_succeed(&result, task->request.product, read_output(captured, task));
    /* The typed command needs no temporary folder, so it may still work. */
    if (!temporary_folder_has_room(arena, captured->folder))
        result_fail(&result, task->typed != NULL ? OUTCOME_UNSUPPORTED : OUTCOME_FAULT,
                    "the temporary folder is full");
    else if (compiler_exit_is_clean(end) && result.outcome == OUTCOME_CRASH && task->typed != NULL)
        result_fail(&result, OUTCOME_UNSUPPORTED, "the compiler made no complete module");
    else if (slice_contains(result_module(&result, arena), slice_of(captured->output)))
        result_fail(&result, OUTCOME_UNSUPPORTED, "the module holds the command line");
    captured->has_read_changed_input =
        captured->source_copy.root == NULL && !disk_inputs_are_unchanged(task);
    if (result_is_lasting(&result))
        result.uncached = check_inputs(captured, task, &result);
    return result;
}

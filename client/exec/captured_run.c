#include "client/exec/captured_run.h"

#include "client/exec/arguments.h"
#include "client/exec/compiler_exit.h"
#include "client/exec/disk_inputs.h"
#include "client/exec/temporary_folder.h"
#include "client/includes/graph.h"
#include "client/includes/listed_includes.h"
#include "proto/base/path.h"
#include "proto/outputs.h"
#include "proto/placeholders.h"

#define INPUT_CHANGED "an input changed during the compile"
#define NOT_SCANNED "an include could not be scanned"
#define WROTE_AND_FAILED "the compiler failed, and still wrote an output"

static bool lists_candidates(const struct task *task)
{
    return dialect_rules(task->request.dialect)->lists_candidates;
}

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

    struct strings arguments = {0};
    if (task->compiler->run_arguments != NULL)
        arguments = task->compiler->run_arguments(arena, &request, captured->depfile);
    const struct strings rest =
        lists_candidates(task) ? placeholders_expand(arena, &request, captured->outputs.items)
                               : arguments_for_request(arena, &request, captured->outputs.items[0]);
    strings_extend(arena, &arguments, &rest);
    return arguments;
}

static void place_outputs(struct captured_run *captured, struct task *task)
{
    struct arena *arena = &task->arena;
    const struct request_outputs *outputs = &task->request.outputs;
    if (!lists_candidates(task))
        VEC_PUSH(arena, &captured->outputs, path_resolve(arena, captured->folder, "output"));
    captured->before = ARENA_NEW(arena, struct stamp, outputs->count);
    for (size_t i = 0; i < outputs->count; i++) {
        const struct request_output *output = &outputs->items[i];
        const char *folder = output->place == OUTPUT_TEMPORARY ? captured->folder : "";
        const bool has_path = output->place == OUTPUT_TEMPORARY || output->place == OUTPUT_IN_PLACE;
        VEC_PUSH(arena, &captured->outputs,
                 has_path ? path_resolve(arena, folder, output->name) : NULL);
        if (output->place == OUTPUT_IN_PLACE)
            captured->before[i] = stamp_of_path(output->name);
    }
}

int captured_run_prepare(struct captured_run *captured, struct task *task,
                         const struct setup *setup, bool uses_copy)
{
    struct arena *arena = &task->arena;
    const int error = temporary_folder_make(arena, setup, &captured->folder);
    if (error != 0)
        return error;
    place_outputs(captured, task);
    captured->depfile = path_resolve(arena, captured->folder, "depfile");
    /*
     * All variants of a manifest must be compiled from the files as the client first read them, so
     * an edit on disk calls for a copy. A typed command may read the edited files.
     */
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
        /* With null, the compiler inherits standard input, so that it can read /dev/stdin. */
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

static bool was_written(const struct captured_run *captured, size_t output)
{
    const char *path = captured->outputs.items[output];
    return path != NULL && !stamp_equal(captured->before[output], stamp_of_path(path));
}

static bool wrote_any_output(const struct captured_run *captured, const struct request *request)
{
    bool wrote = false;
    for (size_t i = 0; i < request->outputs.count; i++)
        wrote |= was_written(captured, i);
    return wrote;
}

/*
 * Sets the result's trace, which records the includes that were followed, from the compiler's
 * depfile. Returns why that could not be done, or null.
 */
static const char *read_trace(const struct captured_run *captured, struct task *task,
                              struct result *result)
{
    struct arena *arena = &task->arena;
    const struct request *request = &task->request;
    const struct compiler *compiler = task->compiler;
    const struct slice depfile = source_copy_unmap(
        &captured->source_copy, arena, process_text(arena, read_capture(arena, captured->depfile)));
    struct slice listing;
    if (lists_candidates(task)) {
        if (compiler->read_depfile == NULL ||
            compiler->read_depfile(arena, request, depfile, result))
            return NULL;
        if (task->typed != NULL)
            result_fail(result, OUTCOME_UNSUPPORTED, NOT_SCANNED);
        return NOT_SCANNED;
    }
    if (!listed_includes_read(arena, request, depfile, compiler->escapes_depfile, &listing))
        return result->outcome == OUTCOME_SUCCESS || scan_is_doubtful(request)
                   ? "the compiler did not list its includes"
                   : NULL;
    if (listed_includes_to_trace(arena, request, listing, &result->trace))
        return NULL;
    task->unscanned = listed_includes_split(arena, listing);
    return NOT_SCANNED;
}

/* Sets the result's trace. Returns why the result must not be stored, or null if it may be. */
static const char *check_inputs(const struct captured_run *captured, struct task *task,
                                struct result *result)
{
    const char *problem = read_trace(captured, task, result);
    if (problem != NULL)
        return problem;
    /* The cache stores no outputs with a failure, so a hit could not write what this run wrote. */
    if (result->outcome != OUTCOME_SUCCESS && wrote_any_output(captured, &task->request)) {
        if (task->typed != NULL)
            result_fail(result, OUTCOME_UNSUPPORTED, WROTE_AND_FAILED);
        return WROTE_AND_FAILED;
    }
    if (captured->source_copy.root != NULL &&
        slice_contains(result->artifact, slice_of(captured->source_copy.root)))
        return "the module shows a temporary path";
    /*
     * The temporary copy has no symbolic links, so the compile may have failed for lack of a file
     * that the compiler would have found on disk.
     */
    if (captured->source_copy.root != NULL && result->outcome != OUTCOME_SUCCESS &&
        !disk_inputs_are_altered(task))
        return INPUT_CHANGED;
    return captured->has_read_changed_input ? INPUT_CHANGED : NULL;
}

/* Returns an output as the caller's own command would have made it. */
static struct slice read_output(const struct captured_run *captured, struct task *task,
                                size_t index, enum product product)
{
    struct arena *arena = &task->arena;
    struct slice output = read_capture(arena, captured->outputs.items[index]);
    if (task->request.command_line != NULL) {
        const struct strings used = arguments_for(captured, task);
        output = task->compiler->restore_arguments(arena, product, output, &used,
                                                   &task->embedded_arguments);
    }
    return product == PRODUCT_TEXT
               ? source_copy_unmap(&captured->source_copy, arena, output)
               : source_copy_unmap_module(&captured->source_copy, arena, output);
}

/*
 * Reads an output whose file name the compiler chose. That name is a hash of the code alone, so
 * another command may have overwritten the file meanwhile. The file holds the arguments of the
 * command that wrote it, so it is accepted only if it holds this request's main output path.
 */
static struct slice read_output_in_folder(struct task *task, const char *folder,
                                          struct slice main_output)
{
    struct arena *arena = &task->arena;
    const char *name = task->compiler->name_output(arena, main_output);
    const struct slice file =
        name != NULL ? read_capture(arena, path_resolve(arena, folder, name)) : SLICE("");
    struct buf argument = {0};
    buf_printf(&argument, "%c%s%c", '\0', task->request.outputs.items[0].name, '\0');
    return slice_contains(file, arena_take(arena, &argument)) ? file : SLICE("");
}

/* After an exit status of 0, turns `result` into a success if all of the outputs are whole. */
static void take_outputs(const struct captured_run *captured, struct task *task,
                         struct result *result)
{
    const struct request *request = &task->request;
    if (!lists_candidates(task)) {
        result_succeed(result, request->product, read_output(captured, task, 0, request->product));
        return;
    }
    struct slice *files = ARENA_NEW(&task->arena, struct slice, request->outputs.count);
    for (size_t i = 0; i < request->outputs.count; i++) {
        const struct request_output *output = &request->outputs.items[i];
        if (output->place == OUTPUT_IN_FOLDER)
            files[i] = read_output_in_folder(task, output->name, files[0]);
        else if (was_written(captured, i))
            files[i] = read_output(captured, task, i, output->product);
        if (task->compiler->store_output != NULL)
            files[i] = task->compiler->store_output(&task->arena, request, i, files[i]);
    }
    outputs_succeed(result, &task->arena, request, files);
}

static bool prints_output(const struct request *request)
{
    bool prints = false;
    for (size_t i = 0; i < request->outputs.count; i++)
        prints |= request->outputs.items[i].place == OUTPUT_ON_STDOUT;
    return prints;
}

struct result captured_run_finish(struct captured_run *captured, struct task *task,
                                  const struct process_end *end)
{
    struct arena *arena = &task->arena;
    struct result result = compiler_exit_judge(arena, end);
    result.diagnostics =
        source_copy_unmap(&captured->source_copy, arena, process_text(arena, result.diagnostics));
    if (!prints_output(&task->request))
        result.printed =
            source_copy_unmap(&captured->source_copy, arena, process_text(arena, result.printed));
    if (task->compiler->read_messages != NULL)
        task->compiler->read_messages(arena, &task->request, &result);
    if (compiler_exit_is_clean(end))
        take_outputs(captured, task, &result);
    else if (task->typed != NULL && lists_candidates(task) && result_is_lasting(&result))
        outputs_refuse_made_up_name(&result);
    /* OUTCOME_UNSUPPORTED reruns the command as typed, which needs no temporary folder. */
    if (!temporary_folder_has_room(arena, captured->folder))
        result_fail(&result, task->typed != NULL ? OUTCOME_UNSUPPORTED : OUTCOME_FAULT,
                    "the temporary folder is full");
    else if (compiler_exit_is_clean(end) && result.outcome == OUTCOME_CRASH && task->typed != NULL)
        result_fail(&result, OUTCOME_UNSUPPORTED, "the compiler made no complete module");
    else if (!lists_candidates(task) &&
             slice_contains(result_module(&result, arena), slice_of(captured->outputs.items[0])))
        result_fail(&result, OUTCOME_UNSUPPORTED, "the module holds the command line");
    captured->has_read_changed_input =
        captured->source_copy.root == NULL && !disk_inputs_are_unchanged(task);
    if (result_is_lasting(&result))
        result.uncached = check_inputs(captured, task, &result);
    return result;
}

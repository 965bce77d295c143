#include "client/exec/passthrough.h"

#include "client/exec/compiler_exit.h"
#include "client/exec/validate.h"
#include "proto/base/mem.h"
#include "proto/spirv.h"

#include <spirv/unified1/spirv.h>

bool passthrough_reads_stream(const struct typed_command *typed)
{
    for (size_t i = 0; i < typed->arguments.count; i++) {
        const char *argument = typed->arguments.items[i];
        if (text_equal(argument, "-o"))
            i++;
        else if (text_equal(argument, "-") || text_equal(argument, "--stdin")
                     ? typed->input == NULL
                     : stamp_kind(stamp_of_path(argument)) == FILE_SPECIAL)
            return true;
    }
    return false;
}

enum standard_stream passthrough_stream_named(const char *path)
{
    static const struct {
        const char *path;
        enum standard_stream stream;
    } names[] = {
        {"/dev/stdout", STANDARD_OUTPUT},     {"/dev/fd/1", STANDARD_OUTPUT},
        {"/proc/self/fd/1", STANDARD_OUTPUT}, {"/dev/stderr", STANDARD_ERROR},
        {"/dev/fd/2", STANDARD_ERROR},        {"/proc/self/fd/2", STANDARD_ERROR},
    };
    for (size_t i = 0; path != NULL && i < COUNT_OF(names); i++) {
        if (text_equal(path, names[i].path))
            return names[i].stream;
    }
    return STANDARD_NONE;
}

static bool is_same_file(struct stamp a, struct stamp b)
{
    return a.mode != 0 && slice_equal(SLICE_OVER(a.id), SLICE_OVER(b.id));
}

static bool is_our_stream(struct stamp stamp)
{
    return stamp.mode != 0 && (is_same_file(stamp, stamp_of_handle(handle_stdout())) ||
                               is_same_file(stamp, stamp_of_handle(handle_stderr())));
}

bool passthrough_leads_to_stream(const char *path)
{
    if (path == NULL || passthrough_stream_named(path) != STANDARD_NONE)
        return path != NULL;
    const struct stamp stamp = stamp_of_path(path);
    return is_our_stream(stamp) && !is_same_file(stamp, stamp_of_path("/dev/null"));
}

struct process_spec passthrough_prepare(struct passthrough *passthrough, struct task *task)
{
    const struct typed_command *typed = task->typed;
    struct arena *arena = &task->arena;
    passthrough->before = ARENA_NEW(arena, struct stamp, typed->outputs.count);
    for (size_t i = 0; i < typed->outputs.count; i++)
        passthrough->before[i] = stamp_of_path(typed->outputs.items[i].path);
    struct process_spec spec = {.name = typed->name,
                                .environment = setup_compiler_environment(arena, typed->program),
                                .input = typed->input};
    VEC_PUSH(arena, &spec.arguments, typed->program);
    strings_extend(arena, &spec.arguments, &typed->arguments);
    return spec;
}

static struct result check_bytes(struct task *task, const struct setup *setup,
                                 const struct expected_output *output, struct slice bytes)
{
    struct result checked = {0};
    /*
     * An unknown option may have changed the output's format. An uncertain output that is not
     * SPIR-V is therefore accepted, unless it is empty.
     */
    const bool is_binary = spirv_word(bytes, 0) == SpvMagicNumber;
    const bool may_lack_entry_point =
        (is_binary && !output->is_certain && output->product != PRODUCT_MODULE) ||
        spirv_is_library(bytes);
    const enum product product = may_lack_entry_point ? PRODUCT_ASSEMBLED : output->product;
    if (!output->is_certain && !is_binary && bytes.size > 0)
        result_succeed(&checked, PRODUCT_NONE, SLICE(""));
    else if (result_succeed(&checked, product, bytes))
        validate_result(&task->arena, setup, &task->request, &checked);
    return checked;
}

/* Checks one output. Only the outcome and the cause of the returned result are meaningful. */
static struct result check_output(struct task *task, const struct setup *setup,
                                  const struct expected_output *output, struct stamp before,
                                  const struct process_end *end)
{
    if (text_equal(output->path, "-") || passthrough_stream_named(output->path) == STANDARD_OUTPUT)
        return check_bytes(task, setup, output, end->output);
    const struct stamp after = stamp_of_path(output->path);
    const bool is_written = !stamp_equal(before, after);
    struct result checked = {0};
    struct slice bytes = SLICE("");
    /*
     * A pipe or a device cannot be checked, and an uncertain output need not have been written. Nor
     * need a path that leads to this process's standard output or error: in the compiler, that path
     * led to the compiler's own stream, which shaderd captured.
     */
    if (stamp_kind(after) == FILE_SPECIAL ||
        (!is_written && (!output->is_certain || is_our_stream(after)))) {
        result_succeed(&checked, PRODUCT_NONE, SLICE(""));
        return checked;
    }
    if (is_written)
        file_read(&task->arena, output->path, LIMIT_OUTPUT_SIZE, &bytes);
    checked = check_bytes(task, setup, output, bytes);
    if (is_written && checked.outcome != OUTCOME_SUCCESS)
        file_discard(output->path);
    return checked;
}

struct result passthrough_finish(const struct passthrough *passthrough, struct task *task,
                                 const struct setup *setup, const struct process_end *end)
{
    struct result result = compiler_exit_judge(&task->arena, end);
    if (compiler_exit_is_clean(end))
        result_succeed(&result, PRODUCT_NONE, SLICE(""));
    /*
     * When spirv-opt rejects its input, it copies the input to the output. The two may be one file,
     * so the output must not be discarded.
     */
    if (result.outcome == OUTCOME_ERROR && dialect_rules(task->request.dialect)->lists_candidates)
        return result;
    /*
     * Check the outputs after a failure too, because a compiler that died may have left half a
     * file.
     */
    for (size_t i = 0; i < task->typed->outputs.count; i++) {
        const struct result checked =
            check_output(task, setup, &task->typed->outputs.items[i], passthrough->before[i], end);
        if (result.outcome == OUTCOME_SUCCESS && checked.outcome != OUTCOME_SUCCESS)
            result_fail(&result, checked.outcome, checked.cause);
    }
    return result;
}

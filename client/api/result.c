#include "client/api/result.h"

#include "proto/base/mem.h"
#include "proto/candidates.h"
#include "proto/include_trace.h"

#include <stdlib.h>

struct step_file {
    const char *name;
    struct slice bytes;
};

struct shaderd_result {
    struct arena arena;
    shaderd_status status;
    struct slice module;
    VEC(struct step_file) files;
    const char *messages;
    bool was_cached;
    struct strings inputs;
    struct strings searched_paths;
};

/*
 * For each include, lists the paths that the compiler tries, up to the one where the file is found.
 */
static struct strings searched_paths(struct arena *arena, struct task *task)
{
    const struct request *request = &task->request;
    struct strings paths = {0};
    struct walk walk;
    walk_init(&walk, &task->arena, request);
    walk_everything(&walk);
    for (uint32_t visit = 0; visit < walk.visits.count; visit++) {
        const char *folder =
            spelling_folder(&task->arena, request->dialect, walk.visits.items[visit].spelling);
        const struct request_file *file = walk_file(&walk, visit);
        for (size_t i = 0; i < file->includes.count; i++) {
            const struct include *include = &file->includes.items[i];
            size_t dir_count = include->origin == INCLUDE_MISSING ? request->include_dirs.count : 0;
            if (include->origin == INCLUDE_FROM_SEARCH_PATH)
                dir_count = include->base + 1;
            if (!include->is_angled)
                VEC_PUSH(arena, &paths,
                         spelling_join(arena, request->dialect, folder, include->name));
            for (size_t dir = 0; dir < dir_count; dir++)
                VEC_PUSH(arena, &paths,
                         spelling_join(arena, request->dialect, request->include_dirs.items[dir],
                                       include->name));
        }
    }
    strings_sort_unique(&paths);
    return paths;
}

static struct strings candidate_paths(struct arena *arena, const struct request *request)
{
    const struct includes *lists[] = {&request->files.items[0].includes, &request->absent};
    struct strings paths = {0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (size_t j = 0; j < lists[i]->count; j++)
            VEC_PUSH(arena, &paths,
                     arena_text(arena, candidate_path(arena, request, &lists[i]->items[j])));
    }
    strings_sort_unique(&paths);
    return paths;
}

static void copy_outputs(shaderd_result *result, const struct variant_task *variant)
{
    struct arena *arena = &result->arena;
    const struct step_specs *steps = &variant->spec.steps;
    result->module = arena_copy(arena, variant->task.reply.result.artifact);
    for (size_t i = 0, count = 0; i < steps->count; i++) {
        if (steps->items[i].output != NULL)
            VEC_PUSH(arena, &result->files,
                     (struct step_file){arena_text(arena, steps->items[i].output),
                                        arena_copy(arena, variant->steps.files.items[count++])});
    }
}

static const char *all_messages(struct arena *arena, struct variant_task *variant, const char *note)
{
    struct buf messages = {0};
    if (note != NULL)
        buf_printf(&messages, "%s\n", note);
    task_put_messages(&variant->task, &messages);
    const struct strings notes = variant_task_notes(variant);
    for (size_t i = 0; i < notes.count; i++)
        buf_printf(&messages, "%s\n", notes.items[i]);
    return arena_take(arena, &messages).data;
}

shaderd_result *result_make(struct variant_task *variant, const char *note)
{
    static const shaderd_status statuses[] = {
        [OUTCOME_FAULT] = SHADERD_SYSTEM_ERROR,
        [OUTCOME_SUCCESS] = SHADERD_OK,
        [OUTCOME_ERROR] = SHADERD_COMPILE_ERROR,
        [OUTCOME_NO_STAGE] = SHADERD_BAD_REQUEST,
        [OUTCOME_INVALID] = SHADERD_INVALID_MODULE,
        [OUTCOME_CRASH] = SHADERD_CRASH,
        [OUTCOME_LIMIT] = SHADERD_LIMIT,
        [OUTCOME_UNSUPPORTED] = SHADERD_BAD_REQUEST,
        [OUTCOME_NEEDS_INCLUDE] = SHADERD_SYSTEM_ERROR,
    };
    struct task *task = &variant->task;
    shaderd_result *result = MEM_NEW(shaderd_result);
    struct arena *arena = &result->arena;
    result->status = statuses[task->reply.result.outcome];
    if (result->status == SHADERD_OK)
        copy_outputs(result, variant);
    result->was_cached = task_was_cached(task);
    result->messages = all_messages(arena, variant, note);
    const struct strings headers = task_headers(task);
    VEC_PUSH(arena, &result->inputs, arena_text(arena, task->request.source_name));
    for (size_t i = 0; i < headers.count; i++)
        VEC_PUSH(arena, &result->inputs, arena_text(arena, headers.items[i]));
    if (result->status != SHADERD_OK && task->request.files.count > 0)
        result->searched_paths = dialect_rules(task->request.dialect)->lists_candidates
                                     ? candidate_paths(arena, &task->request)
                                     : searched_paths(arena, task);
    return result;
}

void shaderd_result_free(shaderd_result *result)
{
    if (result != NULL)
        arena_close(&result->arena);
    free(result);
}

shaderd_status shaderd_result_status(const shaderd_result *result)
{
    return result->status;
}

const uint32_t *shaderd_result_code(const shaderd_result *result)
{
    return (const void *)result->module.data;
}

size_t shaderd_result_size(const shaderd_result *result)
{
    return result->module.size;
}

const char *shaderd_result_file_name(const shaderd_result *result, size_t index)
{
    return index < result->files.count ? result->files.items[index].name : NULL;
}

const char *shaderd_result_file_data(const shaderd_result *result, size_t index)
{
    return index < result->files.count ? result->files.items[index].bytes.data : NULL;
}

size_t shaderd_result_file_size(const shaderd_result *result, size_t index)
{
    return index < result->files.count ? result->files.items[index].bytes.size : 0;
}

const char *shaderd_result_messages(const shaderd_result *result)
{
    return result->messages;
}

bool shaderd_result_was_cached(const shaderd_result *result)
{
    return result->was_cached;
}

const char *shaderd_result_input(const shaderd_result *result, size_t index)
{
    return index < result->inputs.count ? result->inputs.items[index] : NULL;
}

const char *shaderd_result_searched_path(const shaderd_result *result, size_t index)
{
    return index < result->searched_paths.count ? result->searched_paths.items[index] : NULL;
}

#include "client/exec/disk_inputs.h"

#include "client/includes/graph.h"

bool disk_inputs_start_at_stdin(const struct task *task)
{
    return task->source->path == NULL && text_equal(task->request.source_name, STDIN_NAME);
}

bool disk_inputs_are_altered(const struct task *task)
{
    for (size_t i = disk_inputs_start_at_stdin(task); i < task->request.files.count; i++) {
        if (graph_source(&task->request, i)->is_altered)
            return true;
    }
    return false;
}

/*
 * The bytes are compared as well as the stamps, because a file's times are too coarse to show every
 * edit.
 */
static bool are_alike(const struct seen_path *before, const struct seen_path *now)
{
    if (!stamp_equal(before->stamp, now->stamp))
        return false;
    if (before->source == NULL || now->source == NULL)
        return before->source == now->source;
    return slice_equal(before->source->content.bytes, now->source->content.bytes);
}

bool disk_inputs_are_unchanged(const struct task *task)
{
    struct sources now = {.strips_bom = task->sources->strips_bom};
    struct request request = task->request;
    request.files.items = NULL;
    request.files.count = request.files.capacity = 0;
    if (!disk_inputs_start_at_stdin(task))
        sources_look(&now, request.source_name, false);
    bool is_unchanged = task_find_files(task, &request, &now.arena, &now) == NULL;
    for (size_t i = 0; is_unchanged && i < now.seen_paths.count; i++) {
        const struct seen_path *seen_path = now.seen_paths.items[i];
        is_unchanged = are_alike(sources_look(task->sources, seen_path->path, false), seen_path);
    }
    sources_close(&now);
    return is_unchanged;
}

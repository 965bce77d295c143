#include "client/core/inputs.h"

#include "client/core/graph.h"

bool inputs_start_at_stdin(const struct task *task)
{
    return task->source->path == NULL && text_equal(task->request.source_name, STDIN_NAME);
}

bool inputs_are_altered(const struct task *task)
{
    for (size_t i = inputs_start_at_stdin(task); i < task->request.files.count; i++) {
        if (graph_source(&task->request, i)->is_altered)
            return true;
    }
    return false;
}

/* The bytes are compared as well as the stamps, because clocks are coarse. */
static bool are_alike(const struct sighting *before, const struct sighting *now)
{
    if (!stamp_equal(before->stamp, now->stamp))
        return false;
    if (before->source == NULL || now->source == NULL)
        return before->source == now->source;
    return slice_equal(before->source->content.bytes, now->source->content.bytes);
}

bool inputs_are_unchanged(const struct task *task)
{
    struct sources now = {.strips_bom = task->sources->strips_bom};
    struct request request = task->request;
    request.files.items = NULL;
    request.files.count = request.files.capacity = 0;
    if (!inputs_start_at_stdin(task))
        sources_look(&now, request.source_name, false);
    bool is_unchanged = graph_build(&request, &now.arena, &now, task->source) == NULL;
    for (size_t i = 0; is_unchanged && i < now.sightings.count; i++) {
        const struct sighting *sighting = now.sightings.items[i];
        is_unchanged = are_alike(sources_look(task->sources, sighting->path, false), sighting);
    }
    sources_close(&now);
    return is_unchanged;
}

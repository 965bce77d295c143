#include "client/build/manifest/exclusions.h"

#include "proto/base/mem.h"

#include <stdlib.h>

/* Each axis with several choices at least doubles the variants, so there are few of them. */
enum { MAX_VARYING_AXES = 20 };
_Static_assert(1 << MAX_VARYING_AXES > MANIFEST_MAX_VARIANTS, "the limit allows more axes");

struct marker {
    const struct shader *shader;
    bool *marks;
    size_t varying[MAX_VARYING_AXES]; /* indexes of the axes with several choices */
    size_t varying_count;
    const struct condition **conditions; /* of one exclusion, by axis; null for any choice */
};

uint64_t exclusions_count_matches(const struct shader *shader)
{
    uint64_t total = 0;
    for (size_t i = 0; i < shader->exclusions.count; i++) {
        const struct exclusion *exclusion = &shader->exclusions.items[i];
        uint64_t matches = shader->combination_count;
        for (size_t j = 0; j < exclusion->count; j++)
            matches /= shader->axes.items[exclusion->items[j].axis].choices.count;
        for (size_t j = 0; j < exclusion->count; j++)
            matches = MIN_OF(matches * exclusion->items[j].choices.count,
                             (uint64_t)EXCLUSIONS_MAX_MATCHES + 1);
        total += matches;
    }
    return total;
}

/* `number` is the sum for the choices of the first `depth` varying axes. */
static void mark_from(const struct marker *marker, size_t depth, size_t number)
{
    if (depth == marker->varying_count) {
        marker->marks[number] = true;
        return;
    }
    const struct axis *axis = &marker->shader->axes.items[marker->varying[depth]];
    const struct condition *condition = marker->conditions[marker->varying[depth]];
    const size_t count = condition != NULL ? condition->choices.count : axis->choices.count;
    for (size_t i = 0; i < count; i++)
        mark_from(marker, depth + 1,
                  number + axis->stride * (condition != NULL ? condition->choices.items[i] : i));
}

bool *exclusions_mark(const struct shader *shader)
{
    struct marker marker = {
        .shader = shader,
        .marks = mem_zeroed(shader->combination_count, sizeof(bool)),
        .conditions = mem_zeroed(shader->axes.count + 1, sizeof(const struct condition *)),
    };
    for (size_t i = 0; i < shader->axes.count; i++) {
        if (shader->axes.items[i].choices.count > 1)
            marker.varying[marker.varying_count++] = i;
    }
    for (size_t i = 0; i < shader->exclusions.count; i++) {
        const struct exclusion *exclusion = &shader->exclusions.items[i];
        bool can_match = true;
        for (size_t j = 0; j < exclusion->count; j++) {
            marker.conditions[exclusion->items[j].axis] = &exclusion->items[j];
            can_match &= exclusion->items[j].choices.count > 0;
        }
        if (can_match)
            mark_from(&marker, 0, 0);
        for (size_t j = 0; j < exclusion->count; j++)
            marker.conditions[exclusion->items[j].axis] = NULL;
    }
    free(marker.conditions);
    return marker.marks;
}

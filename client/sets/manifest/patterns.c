#include "client/sets/manifest/patterns.h"

#include "proto/base/mem.h"

_Static_assert(1 << PATTERN_MAX_VARYING_AXES > MANIFEST_MAX_VARIANTS, "the limit allows more axes");

uint64_t pattern_count_matches(const struct pattern *pattern, const struct shader *shader)
{
    uint64_t matches = shader->combination_count;
    for (size_t i = 0; i < pattern->count; i++)
        matches /= shader->axes.items[pattern->items[i].axis].choices.count;
    for (size_t i = 0; i < pattern->count; i++)
        matches = MIN_OF(matches * pattern->items[i].choices.count, UINT32_MAX);
    return matches;
}

void matcher_init(struct matcher *matcher, struct arena *arena, const struct shader *shader)
{
    *matcher = (struct matcher){
        .shader = shader,
        .conditions = ARENA_NEW(arena, const struct condition *, shader->axes.count),
    };
    for (size_t i = 0; i < shader->axes.count; i++) {
        if (shader->axes.items[i].choices.count > 1)
            matcher->varying[matcher->varying_count++] = i;
    }
}

/* `number` is the part of the variant's number that the first `depth` varying axes contribute. */
/* NOLINTNEXTLINE(misc-no-recursion): one level for each axis that varies */
static void match_from(struct matcher *matcher, size_t depth, size_t number)
{
    if (depth == matcher->varying_count) {
        matcher->found(matcher, number);
        return;
    }
    const struct axis *axis = &matcher->shader->axes.items[matcher->varying[depth]];
    const struct condition *condition = matcher->conditions[matcher->varying[depth]];
    const size_t count = condition != NULL ? condition->choices.count : axis->choices.count;
    for (size_t i = 0; i < count; i++)
        match_from(matcher, depth + 1,
                   number + axis->stride * (condition != NULL ? condition->choices.items[i] : i));
}

void matcher_run(struct matcher *matcher, const struct pattern *pattern)
{
    if (pattern_count_matches(pattern, matcher->shader) == 0)
        return;
    for (size_t i = 0; i < pattern->count; i++)
        matcher->conditions[pattern->items[i].axis] = &pattern->items[i];
    match_from(matcher, 0, 0);
    for (size_t i = 0; i < pattern->count; i++)
        matcher->conditions[pattern->items[i].axis] = NULL;
}

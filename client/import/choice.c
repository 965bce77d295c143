#include "client/import/choice.h"

#include "proto/wire.h"

#include <assert.h>
#include <string.h>

static const struct argument *intern(struct arena *arena, struct table *known,
                                     struct argument argument)
{
    struct buf key = {0};
    wire_put_text(&key, argument.define);
    wire_put_text(&key, argument.value);
    wire_put_strings(&key, &argument.flags);
    struct argument *interned = table_get(known, buf_slice(&key));
    if (interned == NULL) {
        const struct hash hash = hash_of(buf_slice(&key));
        memcpy(&argument.hash, hash.bytes, sizeof argument.hash);
        argument.number = known->count;
        interned = ARENA_NEW(arena, struct argument, 1);
        *interned = argument;
        table_put(known, buf_slice(&key), interned);
    }
    buf_close(&key);
    return interned;
}

void argument_set_add(struct argument_set *set, struct arena *arena, struct table *known,
                      struct argument argument)
{
    const struct argument *interned = intern(arena, known, argument);
    size_t at = set->count;
    VEC_PUSH(arena, set, interned);
    for (; at > 0 && set->items[at - 1]->number > interned->number; at--)
        set->items[at] = set->items[at - 1];
    set->items[at] = interned;
}

uint64_t argument_set_hash(const struct argument_set *set)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < set->count; i++)
        sum += set->items[i]->hash;
    return sum;
}

void argument_set_put_key(struct buf *key, const struct argument_set *set)
{
    wire_put_number(key, set->count);
    for (size_t i = 0; i < set->count; i++)
        wire_put_number(key, set->items[i]->number);
}

void import_choices_put_key(struct buf *key, const struct import_choices *choices)
{
    wire_put_number(key, choices->count);
    for (size_t i = 0; i < choices->count; i++) {
        wire_put_text(key, choices->items[i].label);
        argument_set_put_key(key, &choices->items[i].arguments);
    }
}

enum membership { ONLY_IN_A = 1, ONLY_IN_B = 2, IN_BOTH = 4 };

/*
 * Returns the arguments whose membership is in `wanted`, which is a sum of enum membership values.
 */
static struct argument_set merge(struct arena *arena, const struct argument_set *a,
                                 const struct argument_set *b, unsigned wanted)
{
    struct argument_set merged = {0};
    for (size_t i = 0, j = 0; i < a->count || j < b->count;) {
        const size_t in_a = i < a->count ? a->items[i]->number : SIZE_MAX;
        const size_t in_b = j < b->count ? b->items[j]->number : SIZE_MAX;
        const enum membership found = in_a == in_b ? IN_BOTH : in_a < in_b ? ONLY_IN_A : ONLY_IN_B;
        assert(found == ONLY_IN_B ? j < b->count : i < a->count);
        if ((wanted & found) != 0)
            VEC_PUSH(arena, &merged, found == ONLY_IN_B ? b->items[j] : a->items[i]);
        i += found != ONLY_IN_B;
        j += found != ONLY_IN_A;
    }
    return merged;
}

struct argument_set argument_set_union(struct arena *arena, const struct argument_set *a,
                                       const struct argument_set *b)
{
    return merge(arena, a, b, ONLY_IN_A | ONLY_IN_B | IN_BOTH);
}

struct argument_set argument_set_without(struct arena *arena, const struct argument_set *a,
                                         const struct argument_set *b)
{
    return merge(arena, a, b, ONLY_IN_A);
}

struct argument_set import_choices_hoist(struct import_choices *choices, struct arena *arena)
{
    struct argument_set shared = choices->items[0].arguments;
    for (size_t i = 1; i < choices->count; i++)
        shared = merge(arena, &shared, &choices->items[i].arguments, IN_BOTH);
    for (size_t i = 0; i < choices->count; i++)
        choices->items[i].arguments =
            argument_set_without(arena, &choices->items[i].arguments, &shared);
    return shared;
}

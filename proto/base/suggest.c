#include "proto/base/suggest.h"

#include "proto/base/mem.h"

#include <ctype.h>
#include <string.h>

enum { MAX_NAME = 63 };

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Returns the number of insertions, removals, replacements and swaps that turn `a` into `b`. */
static size_t distance(const char *a, const char *b)
{
    const size_t rows = MIN_OF(strlen(a), (size_t)MAX_NAME);
    const size_t columns = MIN_OF(strlen(b), (size_t)MAX_NAME);
    size_t cost[MAX_NAME + 1][MAX_NAME + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t replace = cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]);
            size_t best = MIN_OF(replace, MIN_OF(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = MIN_OF(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *suggest_nearest(struct arena *arena, const char *typed, const struct strings *names)
{
    const char *nearest = NULL;
    size_t too_far = MIN_OF(strlen(typed) / 3, 3) + 2;
    for (size_t i = 0; i < names->count; i++) {
        const size_t edits = distance(typed, names->items[i]);
        if (edits < too_far) {
            too_far = edits;
            nearest = names->items[i];
        }
    }
    return nearest != NULL ? arena_printf(arena, "; did you mean '%s'?", nearest) : "";
}

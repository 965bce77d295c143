#include "proto/include_trace.h"

#include "proto/base/mem.h"
#include "proto/candidates.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool include_trace_equal(const struct include_trace *a, const struct include_trace *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

const char *spelling_folder(struct arena *arena, enum dialect dialect, const char *spelling)
{
    for (size_t size = strlen(spelling); size > 0; size--) {
        if (spelling[size - 1] == '/' || spelling[size - 1] == '\\')
            return arena_copy(arena, (struct slice){spelling, size - 1}).data;
    }
    return dialect_rules(dialect)->current_folder;
}

const char *spelling_join(struct arena *arena, enum dialect dialect, const char *folder,
                          const char *name)
{
    const bool always_adds_slash = dialect_rules(dialect)->always_adds_slash;
    struct buf path = {0};
    buf_puts(&path, folder);
    if (always_adds_slash || (path.size > 0 && path.data[path.size - 1] != '/'))
        buf_putc(&path, '/');
    buf_puts(&path, name);
    for (size_t i = 0; always_adds_slash && i < path.size; i++) {
        if (path.data[i] == '\\')
            path.data[i] = '/';
    }
    return arena_take(arena, &path).data;
}

void walk_init(struct walk *walk, struct arena *arena, const struct request *request)
{
    *walk = (struct walk){.arena = arena, .request = request};
    VEC_PUSH(arena, &walk->visits, (struct visit){.spelling = request->source_name});
}

const struct request_file *walk_file(const struct walk *walk, uint32_t visit)
{
    return &walk->request->files.items[walk->visits.items[visit].file];
}

/*
 * Returns the folder in which `include` was found, spelled as the compiler would spell it after the
 * chain of includes that ends with `visit`. Returns null if there is no such folder.
 */
static const char *base_folder(const struct walk *walk, uint32_t visit,
                               const struct include *include)
{
    if (include->origin == INCLUDE_MISSING || include->origin == INCLUDE_AS_NAMED)
        return NULL;
    if (include->origin == INCLUDE_FROM_SEARCH_PATH)
        return walk->request->include_dirs.items[include->base];
    if (include->base == walk_file(walk, 0)->folder)
        visit = walk->visits.items[visit].beside_source;
    while (walk_file(walk, visit)->folder != include->base) {
        if (visit == 0)
            return NULL;
        visit = walk->visits.items[visit].step.parent;
    }
    return spelling_folder(walk->arena, walk->request->dialect, walk->visits.items[visit].spelling);
}

bool walk_follow(struct walk *walk, struct include_step step)
{
    if (step.parent >= walk->visits.count ||
        step.include >= walk_file(walk, step.parent)->includes.count)
        return false;
    const struct include *include = &walk_file(walk, step.parent)->includes.items[step.include];
    if (dialect_rules(walk->request->dialect)->lists_candidates) {
        const char *path = candidate_path(walk->arena, walk->request, include);
        VEC_PUSH(walk->arena, &walk->visits, (struct visit){path, include->file, step, 0});
        return true;
    }
    const char *folder = base_folder(walk, step.parent, include);
    if (folder == NULL)
        return false;
    const char *spelling =
        spelling_join(walk->arena, walk->request->dialect, folder, include->name);
    const uint32_t beside_source =
        walk->request->files.items[include->file].folder == walk_file(walk, 0)->folder
            ? (uint32_t)walk->visits.count
            : walk->visits.items[step.parent].beside_source;
    VEC_PUSH(walk->arena, &walk->visits,
             (struct visit){spelling, include->file, step, beside_source});
    return true;
}

bool walk_replay(struct walk *walk, const struct include_trace *trace)
{
    for (size_t i = 0; i < trace->count; i++) {
        if (!walk_follow(walk, trace->items[i]))
            return false;
    }
    return true;
}

void walk_everything(struct walk *walk)
{
    bool *entered = ARENA_NEW(walk->arena, bool, walk->request->files.count);
    for (uint32_t visit = 0; visit < walk->visits.count; visit++) {
        if (entered[walk->visits.items[visit].file])
            continue;
        entered[walk->visits.items[visit].file] = true;
        for (uint32_t i = 0; i < walk_file(walk, visit)->includes.count; i++)
            walk_follow(walk, (struct include_step){visit, i});
    }
}

struct include_trace walk_to_trace(const struct walk *walk)
{
    struct include_trace trace = {0};
    for (size_t i = 1; i < walk->visits.count; i++)
        VEC_PUSH(walk->arena, &trace, walk->visits.items[i].step);
    return trace;
}

struct strings walk_headers(const struct walk *walk)
{
    struct strings headers = {0};
    for (size_t i = 1; i < walk->visits.count; i++)
        VEC_PUSH(walk->arena, &headers, walk->visits.items[i].spelling);
    strings_sort_unique(&headers);
    return headers;
}

/*
 * Compares a slice with a spelling, for bsearch(). Returns 0 if the slice starts with the spelling.
 */
static int compare_start(const void *text, const void *spelling)
{
    const struct slice *left = text;
    const struct slice right = slice_of(*(const char *const *)spelling);
    const int order = memcmp(left->data, right.data, MIN_OF(left->size, right.size));
    return order != 0 ? order : -(left->size < right.size);
}

static bool has_spelling_from(struct slice bytes, unsigned char first, const struct strings *sought)
{
    for (const char *at; bytes.size > 0 && (at = memchr(bytes.data, first, bytes.size)) != NULL;) {
        bytes = slice_after(bytes, (size_t)(at - bytes.data));
        if (bsearch(&bytes, sought->items, sought->count, sizeof *sought->items, compare_start) !=
            NULL)
            return true;
        bytes = slice_after(bytes, 1);
    }
    return false;
}

/*
 * There may be thousands of spellings, so `bytes` is not searched once for each. One pass looks for
 * all the spellings that start with the same byte.
 */
bool walk_shows_in(const struct walk *walk, struct slice bytes)
{
    struct strings all = walk_headers(walk);
    VEC_PUSH(walk->arena, &all, walk->request->source_name);
    strings_sort_unique(&all);

    /* No item of `sought` is a prefix of another, so a binary search finds any match. */
    struct strings sought = {0};
    bool is_first_byte[UCHAR_MAX + 1] = {0};
    for (size_t i = 0; i < all.count; i++) {
        const char *spelling = all.items[i];
        /* The compiler may have escaped a backslash or a quote, so assume that the path shows. */
        if (spelling[0] == '\0' || strpbrk(spelling, "\\\"") != NULL)
            return true;
        if (sought.count == 0 || text_after(spelling, sought.items[sought.count - 1]) == NULL)
            VEC_PUSH(walk->arena, &sought, spelling);
        is_first_byte[(unsigned char)spelling[0]] = true;
    }
    for (size_t byte = 0; byte < COUNT_OF(is_first_byte); byte++) {
        if (is_first_byte[byte] && has_spelling_from(bytes, (unsigned char)byte, &sought))
            return true;
    }
    return false;
}

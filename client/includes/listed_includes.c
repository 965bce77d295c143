#include "client/includes/listed_includes.h"

#include "proto/base/table.h"

#include <string.h>

/*
 * Removes make's escapes. A space between two names becomes a NUL, so that it differs from a space
 * within a name.
 */
static struct slice unescape(struct arena *arena, struct slice text)
{
    struct buf plain = {0};
    for (size_t i = 0; i < text.size; i++) {
        const bool separates = text.data[i] == ' ';
        i += (text.data[i] == '\\' || text.data[i] == '$') && i + 1 < text.size;
        buf_append(&plain, (struct slice){separates ? "" : text.data + i, 1});
    }
    return arena_take(arena, &plain);
}

bool listed_includes_read(struct arena *arena, const struct request *request, struct slice depfile,
                          bool is_escaped, struct slice *listing)
{
    if (is_escaped)
        depfile = unescape(arena, depfile);
    /*
     * Search for the colon together with the source's name, since the target may hold a colon too.
     */
    struct buf start = {0};
    buf_append(&start, is_escaped ? SLICE(":\0") : SLICE(": "));
    buf_puts(&start, request->source_name);
    const struct slice source = arena_take(arena, &start);
    const char *found = slice_find(depfile, source);
    if (found == NULL)
        return false;
    depfile = slice_after(depfile, (size_t)(found - depfile.data));
    if (depfile.data[depfile.size - 1] != '\n' || depfile.size == source.size)
        return false;
    *listing = (struct slice){depfile.data + source.size, depfile.size - source.size - 1};
    return true;
}

/* glslc does not escape spaces, so any run of consecutive words in a listing may be a name. */
struct runs {
    struct slice listing;
    struct table all;     /* every run of words whose length is in `lengths` */
    struct table lengths; /* the lengths, in words, of the runs that have been added */
};

static void add_runs(struct runs *runs, size_t length)
{
    const char separator = runs->listing.data[0];
    struct slice behind = slice_after(runs->listing, 1);
    struct slice ahead = behind;
    size_t count = 0;
    for (struct slice first, last; slice_split(&ahead, separator, &last);) {
        if (++count >= length && slice_split(&behind, separator, &first))
            table_add(&runs->all,
                      (struct slice){first.data, (size_t)(last.data - first.data) + last.size});
    }
}

static bool is_listed(struct runs *runs, const char *spelling)
{
    if (runs->listing.size == 0)
        return false;
    size_t length = 1;
    for (const char *at = spelling; *at != '\0'; at++)
        length += *at == runs->listing.data[0];
    if (table_add(&runs->lengths, SLICE_OVER(length)))
        add_runs(runs, length);
    return table_get(&runs->all, slice_of(spelling)) != NULL;
}

/*
 * Looks for each scanned header in the listing. The headers that are found must account for the
 * whole listing.
 */
bool listed_includes_to_trace(struct arena *arena, const struct request *request,
                              struct slice listing, struct include_trace *trace)
{
    struct runs runs = {.listing = listing};
    struct table seen = {0};
    struct walk walk;
    walk_init(&walk, arena, request);
    size_t explained = 0;
    for (uint32_t visit = 0; visit < walk.visits.count; visit++) {
        for (uint32_t i = 0; i < walk_file(&walk, visit)->includes.count; i++) {
            if (!walk_follow(&walk, (struct include_step){visit, i}))
                continue;
            const char *spelling = walk.visits.items[walk.visits.count - 1].spelling;
            if (is_listed(&runs, spelling) && table_add(&seen, slice_of(spelling)))
                explained += 1 + strlen(spelling);
            else
                walk.visits.count--;
        }
    }
    table_close(&runs.all);
    table_close(&runs.lengths);
    table_close(&seen);
    *trace = walk_to_trace(&walk);
    return explained == listing.size;
}

struct strings listed_includes_split(struct arena *arena, struct slice listing)
{
    struct strings names = {0};
    if (listing.size == 0)
        return names;
    for (struct slice rest = slice_after(listing, 1), name;
         slice_split(&rest, listing.data[0], &name);)
        VEC_PUSH(arena, &names, arena_copy(arena, name).data);
    return names;
}

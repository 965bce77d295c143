#include "client/core/listing.h"

#include "proto/base/table.h"

#include <string.h>

static struct slice unescape_glslang(struct arena *arena, struct slice text)
{
    struct buf plain = {0};
    for (size_t i = 0; i < text.size; i++) {
        i += (text.data[i] == '\\' || text.data[i] == '$') && i + 1 < text.size;
        buf_putc(&plain, text.data[i]);
    }
    return arena_take(arena, &plain);
}

bool listing_read(struct arena *arena, const struct request *request, struct slice depfile,
                  struct slice *listing)
{
    if (request->dialect == DIALECT_GLSLANG)
        depfile = unescape_glslang(arena, depfile);
    /* The target's path may hold a colon too. */
    const struct slice source = slice_of(arena_printf(arena, ": %s", request->source_name));
    const char *found =
        depfile.size > 0 ? memmem(depfile.data, depfile.size, source.data, source.size) : NULL;
    if (found == NULL)
        return false;
    depfile = slice_after(depfile, (size_t)(found - depfile.data));
    if (depfile.data[depfile.size - 1] != '\n' || depfile.size == source.size)
        return false;
    *listing = (struct slice){depfile.data + source.size, depfile.size - source.size - 1};
    return true;
}

/* glslc does not escape spaces, so each candidate is looked for, and the lengths must add up. */
bool listing_to_trace(struct arena *arena, const struct request *request, struct slice listing,
                      struct trace *trace)
{
    const struct slice padded = slice_of(arena_printf(arena, "%.*s ", SLICE_FORMAT(listing)));
    struct table words = {0};
    for (struct slice rest = listing, word; slice_split(&rest, ' ', &word);)
        table_put(&words, word, &words);
    struct table seen = {0};
    struct walk walk;
    walk_init(&walk, arena, request);
    size_t explained = 0;
    for (uint32_t visit = 0; visit < walk.visits.count; visit++) {
        for (uint32_t i = 0; i < walk_file(&walk, visit)->includes.count; i++) {
            if (!walk_follow(&walk, (struct step){visit, i}))
                continue;
            const char *spelling = walk.visits.items[walk.visits.count - 1].spelling;
            const struct slice word = slice_of(arena_printf(arena, " %s ", spelling));
            const bool is_listed = strchr(spelling, ' ') != NULL
                                       ? slice_contains(padded, word)
                                       : table_get(&words, slice_of(spelling)) != NULL;
            if (is_listed && table_add(&seen, word))
                explained += word.size - 1;
            else
                walk.visits.count--;
        }
    }
    table_close(&words);
    table_close(&seen);
    *trace = walk_trace(&walk);
    return explained == listing.size;
}

struct strings listing_split(struct arena *arena, struct slice listing)
{
    struct strings names = {0};
    for (struct slice rest = slice_trim(listing), name; slice_split(&rest, ' ', &name);)
        VEC_PUSH(arena, &names, arena_copy(arena, name).data);
    return names;
}

#include "client/sets/manifest/manifest.h"

#include "proto/base/path.h"
#include "proto/base/suggest.h"

const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index)
{
    for (*index = 0; *index < manifest->features.count; ++*index) {
        if (text_equal(manifest->features.items[*index].name, name))
            return NULL;
    }
    struct strings names = {0};
    for (size_t i = 0; i < manifest->features.count; i++)
        VEC_PUSH(arena, &names, manifest->features.items[i].name);
    return arena_printf(arena, "'%s' is not among the manifest's features%s", name,
                        suggest_nearest(arena, name, &names));
}

const char *manifest_find_file(struct sources *sources, struct arena *arena,
                               const struct place *place, const char *name, const char **path)
{
    *path = path_resolve(arena, place->folder, name);
    const struct seen_path *seen = sources_look(sources, *path, false);
    if (seen->source == NULL)
        return arena_printf(arena, "%s: %s", *path, sources_explain(seen));
    /* The compiler would read a path that starts with a dash as an option. */
    if (**path == '-')
        *path = arena_printf(arena, "./%s", *path);
    return NULL;
}

bool source_filter_passes(const struct source_filter *filter, const char *full_path)
{
    bool needs_match = false;
    bool has_match = false;
    for (size_t i = 0; i < filter->count; i++) {
        const bool matches = source_glob_matches(&filter->items[i].glob, full_path);
        if (matches && filter->items[i].is_exception)
            return false;
        needs_match |= !filter->items[i].is_exception;
        has_match |= matches;
    }
    return has_match || !needs_match;
}

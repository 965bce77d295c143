#include "client/sets/manifest/source_glob.h"

#include "client/sets/manifest/glob.h"
#include "proto/base/path.h"

#include <string.h>

const char *source_glob_path(struct arena *arena, const char *folder, const char *path)
{
    return path_normalize(arena, path_resolve(arena, folder, path));
}

struct source_glob source_glob_make(struct arena *arena, const char *folder, const char *pattern)
{
    struct source_glob glob = {.whole = source_glob_path(arena, folder, pattern)};
    if (!glob_has_wildcard(pattern))
        return glob;
    const struct slice fixed = {pattern, glob_fixed_size(pattern)};
    const bool names_folders = pattern[strlen(pattern) - 1] == '/';
    glob.fixed = source_glob_path(arena, folder, arena_copy(arena, fixed).data);
    glob.rest = path_normalize(
        arena, arena_printf(arena, "%s%s", pattern + fixed.size, names_folders ? "**" : ""));
    return glob;
}

/* Returns the part of `path` below `folder`, or null if the path is not inside that folder. */
static const char *path_below(const char *path, const char *folder)
{
    const char *rest = text_after(path, folder);
    if (rest == NULL || strlen(folder) == path_root_size(folder))
        return rest;
    return rest[0] == '/' ? rest + 1 : NULL;
}

bool source_glob_matches(const struct source_glob *glob, const char *path)
{
    if (text_equal(path, glob->whole) || path_below(path, glob->whole) != NULL)
        return true;
    const char *below = glob->rest != NULL ? path_below(path, glob->fixed) : NULL;
    return below != NULL && glob_matches_path(slice_of(glob->rest), slice_of(below));
}

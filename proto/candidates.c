#include "proto/candidates.h"

#include "proto/base/path.h"

#include <string.h>

const char *candidate_folder(struct arena *arena, const struct request *request,
                             const struct include *candidate)
{
    if (candidate->origin == INCLUDE_FROM_SEARCH_PATH)
        return request->include_dirs.items[candidate->base];
    return candidate->origin == INCLUDE_FROM_FOLDER ? path_folder(arena, request->source_name) : "";
}

const char *candidate_path(struct arena *arena, const struct request *request,
                           const struct include *candidate)
{
    const char *folder = candidate_folder(arena, request, candidate);
    return candidate->name[0] != '\0' ? path_resolve(arena, folder, candidate->name) : folder;
}

const char *candidate_simplify(struct arena *arena, const char *path)
{
    struct buf simple = {0};
    if (path_is_separator(path[0]))
        buf_putc(&simple, '/');
    for (const char *part = path; *(part += strspn(part, path_rules.separators)) != '\0';) {
        const struct slice name = {part, strcspn(part, path_rules.separators)};
        part += name.size;
        /* A final "." is kept, because "file/." does not name the same thing as "file". */
        if (slice_equal(name, SLICE(".")) && *part != '\0')
            continue;
        buf_append(&simple, name);
        if (*part != '\0')
            buf_putc(&simple, '/');
    }
    return arena_take(arena, &simple).data;
}

/*
 * Returns whether `bytes` may contain `path`. Only the file name is searched for, because compilers
 * respell the folders in a path. A name that a compiler might escape always counts as found.
 */
static bool name_shows_in(const char *path, struct slice bytes)
{
    const char *name = path_name(path);
    for (const char *at = name; *at != '\0'; at++) {
        if (*at < ' ' || *at > '~' || *at == '\\' || *at == '"')
            return true;
    }
    return slice_contains(bytes, slice_of(name));
}

bool candidates_show_in(const struct request *request, struct slice bytes)
{
    if (request->files.count == 0)
        return false;
    struct arena arena = {0};
    const struct includes *found = &request->files.items[0].includes;
    bool shows = name_shows_in(request->source_name, bytes);
    for (size_t i = 0; i < found->count && !shows; i++)
        shows = name_shows_in(candidate_path(&arena, request, &found->items[i]), bytes);
    arena_close(&arena);
    return shows;
}

const char **candidates_unkeyed_paths(struct arena *arena, const struct request *request)
{
    const char **paths = ARENA_NEW(arena, const char *, request->files.count);
    if (request->shows_location || request->files.count == 0)
        return paths;
    for (size_t i = path_root_size(request->source_name) > 0; i < request->files.count; i++)
        paths[i] = request->files.items[i].real_path;
    const struct includes *found = &request->files.items[0].includes;
    for (size_t i = 0; i < found->count; i++) {
        if (path_root_size(candidate_path(arena, request, &found->items[i])) > 0)
            paths[found->items[i].file] = NULL;
    }
    return paths;
}

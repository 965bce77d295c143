#include "client/includes/candidate_search.h"

#include "proto/base/path.h"
#include "proto/candidates.h"

#include <errno.h>
#include <string.h>

/*
 * Bounds the search, because a file that includes itself through ".." or a symbolic link is found
 * under ever longer names.
 */
enum { MAX_CANDIDATES = 200000 };

#define NO_FILE UINT32_MAX

static uint32_t *remember(struct candidate_search *search, struct table *table, struct slice key,
                          uint32_t file)
{
    uint32_t *value = ARENA_NEW(search->arena, uint32_t, 1);
    *value = file;
    table_put(table, key, value);
    return value;
}

static uint32_t add_file(struct candidate_search *search, const char *path, struct source *source)
{
    struct request *request = search->request;
    const bool uses_real_path = search->rules->sameness == SAME_BY_REAL_PATH;
    const char *identity = uses_real_path ? sources_real_path(search->sources, path)
                                          : candidate_simplify(search->arena, path);
    const uint32_t *known = table_get(&search->file_numbers, slice_of(identity));
    if (known != NULL)
        return *known;
    VEC_PUSH(search->arena, &request->files,
             (struct request_file){.content = &source->content,
                                   .real_path = uses_real_path ? identity : NULL});
    search->size += source->content.bytes.size;
    if (search->size > LIMIT_REQUEST_SIZE)
        search->refusal = SOURCES_TOO_LARGE;
    return *remember(search, &search->file_numbers, slice_of(identity),
                     (uint32_t)request->files.count - 1);
}

/* Returns the index of the file at the candidate, or NO_FILE. */
static uint32_t look(struct candidate_search *search, struct include candidate)
{
    struct request *request = search->request;
    const char *path = candidate_path(search->arena, request, &candidate);
    const struct seen_path *seen_path = sources_look(search->sources, path, false);
    if (seen_path->source != NULL) {
        candidate.file = add_file(search, path, seen_path->source);
        VEC_PUSH(search->arena, &request->files.items[0].includes, candidate);
        VEC_PUSH(search->arena, &search->found,
                 (struct found_candidate){candidate, path, seen_path->source});
        return candidate.file;
    }
    if (seen_path->error == EFBIG)
        search->refusal = arena_printf(search->arena, SOURCES_TOO_LARGE ": %s", path);
    else if (seen_path->error == ENOENT || seen_path->error == ENOTDIR)
        VEC_PUSH(search->arena, &request->absent, candidate);
    else if (request->uncached == NULL)
        request->uncached = "an include is not a regular file";
    return NO_FILE;
}

static struct slice key_of(struct arena *arena, struct include candidate)
{
    return slice_of(arena_printf(arena, "%d %u %s", (int)candidate.origin, (unsigned)candidate.base,
                                 candidate.name));
}

static bool try(struct candidate_search *search, struct include candidate)
{
    if (path_root_size(candidate.name) > 0)
        candidate = (struct include){.name = candidate.name, .origin = INCLUDE_AS_NAMED};
    if (search->tried.count >= MAX_CANDIDATES)
        search->refusal = "the compiler could look at more than the limit of 200000 paths";
    if (search->refusal != NULL)
        return false;
    candidate.name = candidate_simplify(search->arena, candidate.name);
    const struct slice key = key_of(search->arena, candidate);
    const uint32_t *file = table_get(&search->tried, key);
    if (file == NULL)
        file = remember(search, &search->tried, key, look(search, candidate));
    return *file != NO_FILE;
}

bool candidate_try_in_folder(struct candidate_search *search, size_t index, const char *name)
{
    return try(search, (struct include){name, false, INCLUDE_FROM_SEARCH_PATH, (uint32_t)index, 0});
}

bool candidate_try_beside(struct candidate_search *search, size_t found_index, const char *name)
{
    struct include candidate = search->found.items[found_index].candidate;
    candidate.name = path_resolve(search->arena, path_folder(search->arena, candidate.name), name);
    candidate.file = 0;
    return try(search, candidate);
}

bool candidate_try_path(struct candidate_search *search, const char *path)
{
    return try(search, (struct include){.name = path, .origin = INCLUDE_AS_NAMED});
}

/*
 * Tries a path that the scan missed. If possible, the path is made relative to the source's folder
 * or an include folder, so that other checkouts get the same key.
 */
static void try_missed(struct candidate_search *search, const char *missed)
{
    struct arena *arena = search->arena;
    const char *path = candidate_simplify(arena, missed);
    for (size_t i = 0; i <= search->request->include_dirs.count; i++) {
        struct include candidate = {.origin =
                                        i == 0 ? INCLUDE_FROM_FOLDER : INCLUDE_FROM_SEARCH_PATH,
                                    .base = i == 0 ? 0 : (uint32_t)i - 1};
        const char *folder = candidate_folder(arena, search->request, &candidate);
        const char *prefix =
            folder[0] != '\0' ? candidate_simplify(arena, arena_printf(arena, "%s/", folder)) : "";
        candidate.name = text_after(path, prefix);
        if (candidate.name != NULL && path_root_size(candidate.name) == 0) {
            try(search, candidate);
            return;
        }
    }
    candidate_try_path(search, path);
}

const char *candidate_search_run(const struct candidate_rules *rules, struct request *request,
                                 struct arena *arena, struct sources *sources,
                                 struct source *source, const struct strings *missed)
{
    struct candidate_search search = {
        .request = request, .arena = arena, .sources = sources, .rules = rules};
    request->files.count = 0;
    request->absent = (struct includes){0};
    const struct include own = {.name = path_name(request->source_name),
                                .origin = INCLUDE_FROM_FOLDER,
                                .file = add_file(&search, request->source_name, source)};
    VEC_PUSH(arena, &search.found, (struct found_candidate){own, request->source_name, source});
    for (size_t i = 0; i < missed->count; i++)
        try_missed(&search, missed->items[i]);
    if (rules->search != NULL)
        rules->search(&search);
    table_close(&search.tried);
    table_close(&search.file_numbers);
    return search.refusal;
}

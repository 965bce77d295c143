#include "client/build/manifest/glob.h"

#include "proto/base/path.h"

#include <string.h>

struct search {
    struct glob glob;
    struct arena *arena;
    struct sources *sources;
    const char *folder;
    struct table entered; /* of struct entry_key: a link may lead back up */
};

struct entry_key {
    struct file_id folder;
    uint64_t pattern_left;
};

bool glob_has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

/* If the pattern's first item matches `character`, returns its length; otherwise 0. */
static size_t match_item(struct slice pattern, char character)
{
    const char *at = pattern.data;
    if (pattern.size == 0)
        return 0;
    const bool is_negated = at[0] == '[' && pattern.size > 1 && (at[1] == '!' || at[1] == '^');
    const size_t first = 1 + (size_t)is_negated;
    const char *end = at[0] == '[' && pattern.size > first
                          ? memchr(at + first + 1, ']', pattern.size - first - 1)
                          : NULL;
    if (end == NULL)
        return at[0] == '?' || at[0] == character;
    bool is_listed = false;
    for (at += first; at < end; at++) {
        const char low = *at;
        at += at + 2 < end && at[1] == '-' ? 2 : 0;
        is_listed |= low <= character && character <= *at;
    }
    return is_listed != is_negated ? (size_t)(end - pattern.data) + 1 : 0;
}

bool glob_matches(struct slice pattern, const char *text)
{
    /* On a mismatch, only the last * need take one more character. */
    struct slice after_star = {0};
    const char *star_end = NULL;
    while (*text != '\0' || pattern.size > 0) {
        const size_t length = *text != '\0' ? match_item(pattern, *text) : 0;
        if (slice_starts_with(pattern, SLICE("*"))) {
            after_star = pattern = slice_after(pattern, 1);
            star_end = text;
        } else if (length > 0) {
            pattern = slice_after(pattern, length);
            text++;
        } else if (star_end != NULL && *star_end != '\0') {
            pattern = after_star;
            text = ++star_end;
        } else {
            return false;
        }
    }
    return true;
}

static struct strings list_folder(struct search *search, const char *path)
{
    sources_watch(search->sources, path);
    VEC_PUSH(search->arena, &search->glob.folders, path);
    struct strings names = file_list(search->arena, path);
    strings_sort_unique(&names);
    return names;
}

/* `found` is the path so far, and `rest` is the part of the pattern that lies below it. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as a path that the system accepts */
static void search_from(struct search *search, const char *found, struct slice rest)
{
    struct arena *arena = search->arena;
    const char *path = path_resolve(arena, search->folder, found[0] != '\0' ? found : ".");
    const struct stamp stamp = stamp_of_path(path);
    const struct entry_key key = {stamp.id, rest.size};
    if (rest.size == 0 && stamp_kind(stamp) == FILE_REGULAR)
        VEC_PUSH(arena, &search->glob.matches, found);
    if (rest.size == 0 || stamp_kind(stamp) != FILE_FOLDER ||
        !table_add(&search->entered, SLICE_OVER(key)))
        return;

    struct slice below = rest;
    struct slice part;
    slice_split(&below, '/', &part);
    const bool is_any_depth = slice_equal(part, SLICE("**"));
    if (part.size == 0 || slice_equal(part, SLICE(".")) || slice_equal(part, SLICE(".."))) {
        search_from(search, path_resolve(arena, found, arena_copy(arena, part).data), below);
        return;
    }
    if (is_any_depth)
        search_from(search, found, below.size > 0 ? below : SLICE("*"));
    const struct strings names = list_folder(search, path);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        search->glob.work += strlen(path) + strlen(name);
        if ((name[0] != '.' || part.data[0] == '.') && glob_matches(part, name))
            search_from(search, path_resolve(arena, found, name), is_any_depth ? rest : below);
    }
}

struct glob glob_find(struct arena *arena, struct sources *sources, const char *folder,
                      const char *pattern)
{
    struct search search = {.arena = arena, .sources = sources, .folder = folder};
    size_t fixed_size = strcspn(pattern, "*?[");
    while (fixed_size > 0 && pattern[fixed_size - 1] != '/')
        fixed_size--;
    search.glob.fixed_size = fixed_size;
    search_from(&search, arena_copy(arena, (struct slice){pattern, fixed_size}).data,
                slice_of(pattern + fixed_size));
    table_close(&search.entered);
    strings_sort_unique(&search.glob.matches);
    return search.glob;
}

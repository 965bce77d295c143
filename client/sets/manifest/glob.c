#include "client/sets/manifest/glob.h"

#include "proto/base/path.h"
#include "proto/base/utf8.h"

#include <string.h>

enum { WORK_PER_FOLDER = 256 }; /* roughly the memory that listing a folder takes */

struct search {
    struct glob glob;
    struct arena *arena;
    struct sources *sources;
    const char *folder;
    struct table tried; /* the set of (path, length of the remaining pattern) already searched */
};

/* A folder that the search is inside. */
struct ancestor {
    struct file_id id;
    const struct ancestor *parent;
};

bool glob_has_wildcard(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

size_t glob_fixed_size(const char *pattern)
{
    size_t size = strcspn(pattern, "*?[");
    while (size > 0 && pattern[size - 1] != '/')
        size--;
    return size;
}

/* `members` is what stands between the brackets, such as "a-z_". */
static bool is_in_class(struct slice members, uint32_t character)
{
    while (members.size > 0) {
        const uint32_t low = utf8_take(&members);
        uint32_t high = low;
        if (members.size > 1 && members.data[0] == '-') {
            members = slice_after(members, 1);
            high = utf8_take(&members);
        }
        if (low <= character && character <= high)
            return true;
    }
    return false;
}

/*
 * Removes the first item (a character, ? or [...]) from `pattern`, and returns whether that item
 * matches `character`.
 */
static bool take_item(struct slice *pattern, uint32_t character)
{
    const uint32_t first = utf8_take(pattern);
    const bool is_negated =
        slice_starts_with(*pattern, SLICE("!")) || slice_starts_with(*pattern, SLICE("^"));
    const struct slice inside = slice_after(*pattern, is_negated);
    const char *end =
        first == '[' && inside.size > 1 ? memchr(inside.data + 1, ']', inside.size - 1) : NULL;
    if (end == NULL)
        return first == '?' || first == character;
    const struct slice members = {inside.data, (size_t)(end - inside.data)};
    *pattern = slice_after(inside, members.size + 1);
    return is_in_class(members, character) != is_negated;
}

bool glob_matches(struct slice pattern, struct slice text)
{
    /* On a mismatch, backtrack only to the last *, and let it match one more character. */
    struct slice pattern_after_star = {0};
    struct slice text_after_star = {0};
    while (text.size > 0 || pattern.size > 0) {
        if (slice_starts_with(pattern, SLICE("*"))) {
            pattern_after_star = pattern = slice_after(pattern, 1);
            text_after_star = text;
        } else if (text.size == 0 || pattern.size == 0 || !take_item(&pattern, utf8_take(&text))) {
            if (text_after_star.size == 0)
                return false;
            utf8_take(&text_after_star);
            pattern = pattern_after_star;
            text = text_after_star;
        }
    }
    return true;
}

/* This is the method of glob_matches(), with names in place of characters and ** in place of *. */
bool glob_matches_path(struct slice pattern, struct slice path)
{
    struct slice pattern_after_stars = {0};
    struct slice path_after_stars = {0};
    while (path.size > 0 || pattern.size > 0) {
        struct slice part;
        struct slice name;
        const bool has_part = slice_split(&pattern, '/', &part);
        if (has_part && slice_equal(part, SLICE("**"))) {
            pattern_after_stars = pattern = pattern.size > 0 ? pattern : SLICE("*");
            path_after_stars = path;
        } else if (!has_part || !slice_split(&path, '/', &name) || !glob_matches(part, name)) {
            if (!slice_split(&path_after_stars, '/', &name))
                return false;
            pattern = pattern_after_stars;
            path = path_after_stars;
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
    search->glob.work += WORK_PER_FOLDER;
    for (size_t i = 0; i < names.count; i++)
        search->glob.work += strlen(path) + strlen(names.items[i]);
    search->glob.is_abandoned = search->glob.work > GLOB_MAX_WORK;
    return names;
}

static bool is_among(const struct ancestor *ancestors, struct file_id id)
{
    while (ancestors != NULL && !slice_equal(SLICE_OVER(ancestors->id), SLICE_OVER(id)))
        ancestors = ancestors->parent;
    return ancestors != NULL;
}

/* A path that the search has reached, and the part of the pattern that lies below that path. */
struct position {
    const char *found;
    struct slice rest;
    const struct ancestor *ancestors;
    bool is_from_any_depth; /* a ** matched the last name of `found` */
};

static void search_from(struct search *search, struct position at);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a path that the system accepts */
static void search_folder(struct search *search, struct position at, const char *path)
{
    struct arena *arena = search->arena;
    struct slice below = at.rest;
    struct slice part;
    slice_split(&below, '/', &part);
    if (part.size == 0 || slice_equal(part, SLICE(".")) || slice_equal(part, SLICE(".."))) {
        const char *next = path_resolve(arena, at.found, arena_copy(arena, part).data);
        search_from(search, (struct position){next, below, NULL, false});
        return;
    }
    const bool is_any_depth = slice_equal(part, SLICE("**"));
    if (is_any_depth)
        search_from(search, (struct position){at.found, below.size > 0 ? below : SLICE("*"),
                                              at.ancestors, false});
    const struct strings names = list_folder(search, path);
    for (size_t i = 0; i < names.count && !search->glob.is_abandoned; i++) {
        const char *name = names.items[i];
        if ((name[0] != '.' || part.data[0] == '.') && glob_matches(part, slice_of(name)))
            search_from(search, (struct position){path_resolve(arena, at.found, name),
                                                  is_any_depth ? at.rest : below, at.ancestors,
                                                  is_any_depth});
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as a path that the system accepts */
static void search_from(struct search *search, struct position at)
{
    struct arena *arena = search->arena;
    const char *path = path_resolve(arena, search->folder, at.found[0] != '\0' ? at.found : ".");
    const struct stamp stamp = stamp_of_path(path);
    if (at.rest.size == 0 && stamp_kind(stamp) == FILE_REGULAR)
        VEC_PUSH(arena, &search->glob.matches, at.found);
    if (at.rest.size == 0 || stamp_kind(stamp) != FILE_FOLDER ||
        (at.is_from_any_depth && is_among(at.ancestors, stamp.id)) ||
        !table_add(&search->tried, slice_of(arena_printf(arena, "%zu %s", at.rest.size, at.found))))
        return;
    const struct ancestor self = {stamp.id, at.ancestors};
    at.ancestors = &self;
    search_folder(search, at, path);
}

struct glob glob_find(struct arena *arena, struct sources *sources, const char *folder,
                      const char *pattern)
{
    const size_t fixed_size = glob_fixed_size(pattern);
    struct search search = {
        .glob = {.fixed_size = fixed_size}, .arena = arena, .sources = sources, .folder = folder};
    search_from(&search, (struct position){
                             .found = arena_copy(arena, (struct slice){pattern, fixed_size}).data,
                             .rest = slice_of(pattern + fixed_size),
                         });
    table_close(&search.tried);
    strings_sort_unique(&search.glob.matches);
    return search.glob;
}

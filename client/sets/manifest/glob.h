/*
 * Wildcards as in a shell: *, ? and [...] within a name, and ** for any number of folders. Both ?
 * and [...] stand for one character of UTF-8 text, however many bytes it has.
 */
#pragma once

#include "client/includes/sources.h"

struct glob {
    struct strings matches; /* files, sorted, and spelled as the pattern is */
    size_t fixed_size;      /* the length of the pattern's folders before any wildcard */
    struct strings folders; /* the folders that were listed, as seen from the working folder */
    uint64_t work;          /* the bytes of all the paths that were tried */
    bool is_abandoned;      /* `work` exceeded GLOB_MAX_WORK, so `matches` is incomplete */
};

enum { GLOB_MAX_WORK = 64 << 20 };

bool glob_has_wildcard(const char *pattern);

/* Returns the size of the folders before the first wildcard, with their last slash. */
size_t glob_fixed_size(const char *pattern);

/* Matches text that is not a path, so * and ? match a slash too. */
bool glob_matches(struct slice pattern, struct slice text);

/* Matches a normalized path. Only ** can match across a slash. */
bool glob_matches_path(struct slice pattern, struct slice path);

/*
 * Finds the files that match `pattern`, starting from `folder`. No wildcard matches a leading dot.
 * A folder that links make reachable by several paths is searched under each of them, except that
 * ** does not follow a link back to a folder that it is inside. `sources` watches the folders.
 */
struct glob glob_find(struct arena *arena, struct sources *sources, const char *folder,
                      const char *pattern);

/* Wildcards as in a shell: *, ? and [...] within a name, and ** for any number of folders. */
#pragma once

#include "client/includes/sources.h"

struct glob {
    struct strings matches; /* files, sorted, and spelled as the pattern is */
    size_t fixed_size;      /* of the folders that they all start with, before any wildcard */
    struct strings folders; /* in which a new file could match; as seen from the working folder */
    uint64_t work;          /* the bytes of all the paths that were tried */
};

bool glob_has_wildcard(const char *pattern);

/* Here * and ? match a slash too. */
bool glob_matches(struct slice pattern, const char *text);

/* Searches from `folder`. No wildcard matches a leading dot. `sources` watches the folders. */
struct glob glob_find(struct arena *arena, struct sources *sources, const char *folder,
                      const char *pattern);

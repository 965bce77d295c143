/* Tests a source's path against a glob, without searching the disk. */
#pragma once

#include "proto/base/arena.h"

/* Every path here is absolute and normalized, so two spellings of one path match alike. */
struct source_glob {
    const char *whole; /* the pattern, read as a path without wildcards */
    const char *fixed; /* the folders before the first wildcard */
    const char *rest;  /* the pattern below those folders; null if it has no wildcard */
};

/* Returns the form of `path` that source_glob_matches() takes. `folder` must be absolute. */
const char *source_glob_path(struct arena *arena, const char *folder, const char *path);

/*
 * Makes a glob. A relative `pattern` starts at `folder`, which is absolute and is never read as a
 * pattern.
 */
struct source_glob source_glob_make(struct arena *arena, const char *folder, const char *pattern);

/*
 * Returns whether `path` matches the glob. A folder's name, or a pattern that ends with a slash,
 * matches every file below that folder.
 */
bool source_glob_matches(const struct source_glob *glob, const char *path);

/* Operations on paths as text. No function here touches the file system. */
#pragma once

#include "proto/base/arena.h"

/* The conventions for paths on the system that shaderd was built for. */
extern const struct path_rules {
    const char *separators; /* "/" is a separator on every system */
    char list_separator;    /* separates the folders in PATH */
    const char *program_suffix;
    /* Names the environment variable that lists the folders to search for shared libraries. */
    const char *library_variable;
    /* Names the variable that lists libraries to load into every program; may be null. */
    const char *preload_variable;
    const char *null_device;
    const char *standard_output; /* the path that leads to standard output, or null */
    const char *home_variable;
    const char *cache_variable; /* names the variable that gives the folder for a user's caches */
    /* The folder for caches if that variable is unset, relative to the home folder. */
    const char *cache_folder;
    const char *config_variable;
} path_rules;

bool path_is_separator(char character);

/* Returns the length of the path's root, including its separator, or 0 for a relative path. */
size_t path_root_size(const char *path);

/* Returns `path` in lower case if the system ignores case in file names, and otherwise as it is. */
const char *path_fold_case(struct arena *arena, const char *path);

/* Returns a program's file name without its folder or its suffix, and with its case folded. */
const char *path_program_name(struct arena *arena, const char *path);

/* Returns whether the file is named like a shared library. */
bool path_is_library(const char *path);

/* Returns why the system does not allow a file with this name, or null if it does. */
const char *path_check_name(struct slice name);

/* Joins `folder` and `name`. Returns `name` unchanged if it is absolute or `folder` is empty. */
const char *path_resolve(struct arena *arena, const char *folder, const char *name);

/* Returns the part before the last slash: "/" for a file in the root, and "" without a slash. */
const char *path_folder(struct arena *arena, const char *path);

/* Returns the part after the last slash. */
const char *path_name(const char *path);

/* Returns the part after the last dot, or "" if there is no dot. */
const char *path_extension(const char *path);

/*
 * Removes "." and empty components, and collapses "x/..". The result names the same file only if
 * `x` is not a symbolic link.
 */
const char *path_normalize(struct arena *arena, const char *path);

/*
 * Returns `path` relative to `folder`. Both must be absolute and normalized. If they are on
 * different drives, returns `path` unchanged.
 */
const char *path_relative(struct arena *arena, const char *folder, const char *path);

/*
 * Finds the deepest folder that holds both `a` and `b` and whose path has at most `limit` bytes.
 * Returns the length of that path, including its last slash. `a` and `b` must be absolute and
 * normalized.
 */
size_t path_shared_folder_size(const char *a, const char *b, size_t limit);

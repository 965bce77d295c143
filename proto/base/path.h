/* Paths as text. Nothing here touches the file system. */
#pragma once

#include "proto/base/arena.h"

/* The customs of the system that this was built for. */
extern const struct path_rules {
    const char *separators; /* "/" is one of them everywhere */
    char list_separator;    /* in PATH */
    const char *program_suffix;
    const char *library_variable; /* lists the folders that shared libraries are looked for in */
    const char *preload_variable; /* lists libraries to load into every program; or null */
    const char *null_device;
    const char *home_variable;
    const char *cache_variable; /* names the folder for a user's caches */
    const char *cache_folder;   /* that folder within the home folder, if the variable is not set */
    const char *config_variable;
} path_rules;

bool path_is_separator(char character);

/* The size of the part that names a root, with its separator; 0 for a relative path. */
size_t path_root_size(const char *path);

/* One spelling for all those that the system takes for the same name. */
const char *path_fold_case(struct arena *arena, const char *path);

/* The name that a program is called by: without its folder or its suffix, and folded. */
const char *path_program_name(struct arena *arena, const char *path);

/* Whether it is named as a shared library is. */
bool path_is_library(const char *path);

/* Why the system cannot have a file of that name, or null. */
const char *path_check_name(struct slice name);

/* `name` itself if it is absolute or `folder` is empty; otherwise `name` within `folder`. */
const char *path_resolve(struct arena *arena, const char *folder, const char *name);

/* All before the last slash; "/" for a name in the root, and "" for a bare name. */
const char *path_folder(struct arena *arena, const char *path);

/* All after the last slash. */
const char *path_name(const char *path);

/* All after the last dot, or "". */
const char *path_extension(const char *path);

/* Drops "." and empty parts, and folds "x/..". That is only right where `x` is no link. */
const char *path_normalize(struct arena *arena, const char *path);

/* The way from `folder` to `path`, both absolute and normalized. Across drives it is `path`. */
const char *path_relative(struct arena *arena, const char *folder, const char *path);

/*
 * The size, with its last slash, of the deepest folder that holds both normalized, absolute paths
 * and that is no longer than `limit`.
 */
size_t path_shared_folder_size(const char *a, const char *b, size_t limit);

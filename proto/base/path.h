/* Paths as text. Nothing here touches the file system. */
#pragma once

#include "proto/base/arena.h"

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

/* The way from `folder` to `path`. Both are absolute and normalized. */
const char *path_relative(struct arena *arena, const char *folder, const char *path);

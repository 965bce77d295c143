/* Loads a compiler's shared libraries in such a way that their C++ allocations are zero-filled. */
#pragma once

#include "proto/base/arena.h"

struct library;

typedef void library_fn(void);

/*
 * Loads the library at `path`. Returns null on success, or the reason for the failure. If
 * `is_dependency` is set, libraries that are loaded later must find this one by its file name.
 */
const char *library_load(struct arena *arena, const char *path, bool is_dependency,
                         struct library **library);

/* Returns the library's function of that name, or null if there is none. */
library_fn *library_find(struct library *library, const char *name);

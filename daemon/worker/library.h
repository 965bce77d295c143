/* Loads a compiler's shared libraries so that their heap is zero-filled. */
#pragma once

#include "proto/base/arena.h"

struct library;

typedef void library_fn(void);

/* Returns what went wrong, or null. With `is_dependency`, the next library must find it by name. */
const char *library_load(struct arena *arena, const char *path, bool is_dependency,
                         struct library **library);

/* Null if it has no such function. */
library_fn *library_find(struct library *library, const char *name);

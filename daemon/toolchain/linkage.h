/* What the dynamic linker would load for a program or a library. */
#pragma once

#include "proto/base/arena.h"

/* The files that steer the dynamic linker's search, and then a null. */
extern const char *const linkage_system_files[];

/* Whether the bytes are a program or a library that this system can load. */
bool linkage_is_code(struct slice bytes);

/* By file name. These differ from machine to machine, and hold none of a compiler's code. */
bool linkage_is_c_library(struct slice name);

/* The dynamic linker that a file needs; null for a static program or a library. */
const char *linkage_interpreter(struct arena *arena, struct slice bytes);

/*
 * Lists the libraries for the file at `path`, in load order and without the C library's own.
 * They include this process's LD_PRELOAD, which only a private daemon keeps.
 * `library_path` is an LD_LIBRARY_PATH, or null. False if one cannot be found. Blocks.
 */
bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, struct strings *libraries);

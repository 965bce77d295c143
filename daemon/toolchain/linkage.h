/* What the dynamic linker would load for a program or a library. */
#pragma once

#include "proto/base/arena.h"

/* The files that steer the dynamic linker's search, and then a null. */
extern const char *const linkage_system_files[];

/* Where one file can hold code for several CPUs, the name of the CPU that counts; otherwise "". */
extern const char linkage_architecture[];

/* Whether the bytes are a program or a library that this system can load. */
bool linkage_is_code(struct slice bytes);

/* By file name. These differ from machine to machine, and hold none of a compiler's code. */
bool linkage_is_c_library(struct slice name);

/* Returns the file name of a shared library on this system, such as "libz.so" for "z". */
const char *linkage_library_name(struct arena *arena, const char *stem);

/* The dynamic linker that a file needs; null for a static program or a library. */
const char *linkage_interpreter(struct arena *arena, struct slice bytes);

/*
 * Lists the libraries for the file at `path`, in load order and without the C library's own.
 * They include this process's LD_PRELOAD, which only a private daemon keeps.
 * `library_path` is an LD_LIBRARY_PATH, or null. `loaded` holds the names or paths of libraries
 * that the file may load at run time; those that can be found are listed too, with what they need.
 * Returns false if a library that is needed cannot be found. Blocks.
 */
bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, const struct strings *loaded,
                  struct strings *libraries);

/* Finds the libraries that the dynamic linker would load for a program or a library. */
#pragma once

#include "proto/base/arena.h"

/* A null-terminated list of the files that control the dynamic linker's search. */
extern const char *const linkage_system_files[];

/*
 * The name of the CPU whose code is used, on systems where one file can hold code for several CPUs.
 * It is "" on other systems.
 */
extern const char linkage_architecture[];

/* Returns whether the bytes are a program or a library that this system can load. */
bool linkage_is_code(struct slice bytes);

/*
 * Returns whether the file name belongs to the C library. Those files differ from machine to
 * machine, and hold none of a compiler's code.
 */
bool linkage_is_c_library(struct slice name);

/* Returns the file name of a shared library on this system, such as "libz.so" for "z". */
const char *linkage_library_name(struct arena *arena, const char *stem);

/* Returns the dynamic linker that a file needs, or null for a static program or a library. */
const char *linkage_interpreter(struct arena *arena, struct slice bytes);

/*
 * Lists the libraries of the file at `path`, in load order and without those of the C library. The
 * list includes this process's LD_PRELOAD, which only a private daemon keeps. `library_path` is an
 * LD_LIBRARY_PATH, or null. `loaded` holds the names or paths of libraries that the file may load
 * at run time; those that can be found are listed too, with their dependencies. Returns false if a
 * required library cannot be found. This function blocks.
 */
bool linkage_list(struct arena *arena, const char *interpreter, const char *path,
                  const char *library_path, const struct strings *loaded,
                  struct strings *libraries);

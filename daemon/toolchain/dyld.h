/* Finds the libraries of a Mach-O file as dyld, the dynamic linker of macOS, would find them. */
#pragma once

#include "daemon/toolchain/mach_o.h"

/*
 * Appends the libraries that the file at `path` loads, directly or not, in load order and without
 * those of macOS itself. `library_path` is a DYLD_LIBRARY_PATH, or null. `loaded` holds the names
 * or paths of libraries that the file may open at run time; those that can be found are listed too.
 *
 * Returns false if a library cannot be found. It also returns false if `library_path` contains a
 * different file with a library's name, because the program's code signature then decides which
 * file dyld takes.
 */
bool dyld_list_libraries(struct arena *arena, const char *path, enum mach_o_cpu cpu,
                         const char *library_path, const struct strings *loaded,
                         struct strings *libraries);

/* Loads the libraries that a worker's arguments name. Each function ends the worker if it fails. */
#pragma once

#include "daemon/worker/library.h"

/*
 * Tells the daemon that this worker cannot serve the toolchain, and exits. The reason is `subject`
 * followed by `problem`.
 */
_Noreturn void loading_give_up(const char *subject, const char *problem);

/*
 * Loads `path`, after the libraries that it may need. `dependencies` are in the order in which the
 * dynamic linker lists them, and may include `path`.
 */
struct library *loading_open(const char *path, const struct strings *dependencies);

/*
 * A Slang or DXC worker is started as PROGRAM BUILD_NAME LIBRARY EXECUTABLE DEPENDENCY... These
 * constants are indexes into that argv.
 */
enum { LOADING_LIBRARY = 2, LOADING_EXECUTABLE, LOADING_FIRST_DEPENDENCY };

/*
 * Loads the library that holds the compiler's code, for a worker that was started as shown above.
 */
struct library *loading_open_compiler(int argc, char **argv);

/*
 * Returns the library's function of that name. If the function is missing and is not required,
 * returns null.
 */
library_fn *loading_find(struct library *library, const char *name, bool is_required);

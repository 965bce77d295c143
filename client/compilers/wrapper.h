/* Runs a compiler's command line, from its arguments to its exit status. */
#pragma once

#include "client/exec/setup.h"

/*
 * Replaces this process with `program`. The program gets `name` as its argv[0], and the streams and
 * the signal handling that this process inherited. Returns only if the program cannot be run, with
 * the exit status that a shell would give.
 */
int wrapper_become(const char *program, const char *name, const struct strings *arguments,
                   struct strings environment);

/* Does what the compiler would, and returns its exit status. `name` is as for setup_choose(). */
int wrapper_run(struct setup *setup, const struct compiler *compiler, const char *name,
                const struct strings *arguments);

/* Implements main() for a wrapper, which may be called through a link with a compiler's name. */
int wrapper_main(const struct compiler *compiler, int argc, char **argv);

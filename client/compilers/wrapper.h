/* A compiler's command line, from its arguments to its exit status. */
#pragma once

#include "client/exec/setup.h"

/*
 * Replaces this process with `program`, which is called `name` and gets the streams and the signal
 * handling that our caller gave us. Returns only if it cannot be run, with a shell's status for
 * that.
 */
int wrapper_become(const char *program, const char *name, const struct strings *arguments,
                   struct strings environment);

/* Does what the compiler would, and returns its exit status. `name` is as for setup_choose(). */
int wrapper_run(struct setup *setup, const struct compiler *compiler, const char *name,
                const struct strings *arguments);

/* For a program that may be called through a link with a compiler's name. */
int wrapper_main(const struct compiler *compiler, int argc, char **argv);

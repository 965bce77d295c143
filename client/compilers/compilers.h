/* Lists the kinds of compiler that the client knows, and finds out which kind a program is. */
#pragma once

#include "client/exec/compiler.h"

const struct compiler *compilers_for_dialect(enum dialect dialect);

/* Returns the kind that the name of a program or toolchain suggests, or glslc by default. */
const struct compiler *compilers_for_name(const char *path);

/* Returns whether the name alone shows that `path` is a compiler, or a compiler's library. */
bool compilers_know_name(const char *path);

/*
 * Returns the kind of compiler that the program at `path` is when it is run with `arguments`, or
 * null if the program is not a compiler.
 */
const struct compiler *compilers_recognize(const char *path, const struct strings *arguments);

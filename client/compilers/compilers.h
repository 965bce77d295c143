/* The kinds of compiler that the client knows, and which of them a program is. */
#pragma once

#include "client/exec/compiler.h"

const struct compiler *compilers_for_dialect(enum dialect dialect);

/* The kind that the name of a program or toolchain suggests; glslc if it suggests none. */
const struct compiler *compilers_for_name(const char *path);

/* Whether the name alone shows that `path` is a compiler, or a compiler's library. */
bool compilers_know_name(const char *path);

/* The kind of the program at `path`, given these arguments; null if it is no compiler. */
const struct compiler *compilers_recognize(const char *path, const struct strings *arguments);

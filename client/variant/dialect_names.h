/* The names by which manifests and the C API choose a compiler. */
#pragma once

#include "client/exec/compiler.h"

/* Sets `compiler` and returns null, or returns a message that lists the valid names. */
const char *dialect_names_find_compiler(struct arena *arena, const char *name,
                                        const struct compiler **compiler);

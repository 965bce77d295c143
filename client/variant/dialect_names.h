/* The names by which manifests and the C API choose a compiler or a tool. */
#pragma once

#include "client/exec/setup.h"

/*
 * Each function looks up `name`. On success it sets its last argument and returns null. Otherwise
 * it returns an error message that lists the valid names.
 */
const char *dialect_names_find_compiler(struct arena *arena, const char *name,
                                        const struct compiler **compiler);
const char *dialect_names_find_tool(struct arena *arena, const char *name,
                                    const struct compiler **tool);

/* Returns the kind of compiler that the toolchain setting names; glslc if it names none. */
const struct compiler *dialect_names_toolchain_kind(const struct settings *settings);

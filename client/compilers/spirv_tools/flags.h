/*
 * Handles the flags of spirv-opt or spirv-cross in a manifest's step. They are checked by shaderd's
 * parser for that tool's command line.
 */
#pragma once

#include "client/compilers/flags.h"

/* Implements the `take_flag` operation of both tools. It takes all the remaining words at once. */
const char *spirv_tool_take_flag(struct compile_flags *flags, struct arena *arena,
                                 struct sources *sources, const char *folder,
                                 const struct strings *words, size_t *index);

/* Implements the `apply_flags` operation of both tools. */
struct parsed_input spirv_tool_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                           const char *source);

/* Handles glslang's flags in a manifest or a probe. */
#pragma once

#include "client/compilers/flags.h"

/* These functions implement the `take_flag` and `apply_flags` operations of struct compiler. */
const char *glslang_take_flag(struct compile_flags *flags, struct arena *arena,
                              struct sources *sources, const char *folder,
                              const struct strings *words, size_t *index);
struct parsed_input glslang_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                        const char *source);

/* Handles slangc's flags in a manifest or a probe, as operations of struct compiler. */
#pragma once

#include "client/compilers/flags.h"

const char *slang_take_flag(struct compile_flags *flags, struct arena *arena,
                            struct sources *sources, const char *folder,
                            const struct strings *words, size_t *index);

struct parsed_input slang_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                      const char *source);

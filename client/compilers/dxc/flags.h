/*
 * Handles DXC's flags in manifests and probes. The target is SPIR-V, unless the last flag that
 * names a target is -dxil.
 */
#pragma once

#include "client/compilers/flags.h"

/* Implements the `take_flag` operation of struct compiler. */
const char *dxc_take_flag(struct compile_flags *flags, struct arena *arena, struct sources *sources,
                          const char *folder, const struct strings *words, size_t *index);

/* Implements the `apply_flags` operation of struct compiler. */
struct parsed_input dxc_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                    const char *source);

/* DXC's flags in manifests and probes. The target is SPIR-V unless the last to name one is -dxil.
 */
#pragma once

#include "client/compilers/flags.h"

/* The `take_flag` operation. */
const char *dxc_take_flag(struct compile_flags *flags, struct arena *arena, struct sources *sources,
                          const char *folder, const struct strings *words, size_t *index);

/* The `apply_flags` operation. */
struct parsed_input dxc_apply_flags(const struct compile_flags *flags, struct arena *arena,
                                    const char *source);

/*
 * Under -gV and -gVS, newer versions of glslang put their arguments in the module. On a miss those
 * are shaderd's, which name a temporary output, so the caller's are put in their place.
 */
#pragma once

#include "proto/request.h"

/* The `restore_arguments` operation of struct compiler. */
struct slice glslang_restore_arguments(struct arena *arena, enum product product,
                                       struct slice output, const struct strings *used,
                                       const struct strings *wanted);

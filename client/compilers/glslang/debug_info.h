/*
 * Under -gV and -gVS, newer versions of glslang put their arguments in the module. On a miss,
 * glslang gets shaderd's arguments, which name a temporary output. This code replaces those
 * arguments in the module with the caller's.
 */
#pragma once

#include "proto/request.h"

/* Implements the `restore_arguments` operation of struct compiler. */
struct slice glslang_restore_arguments(struct arena *arena, enum product product,
                                       struct slice output, const struct strings *used,
                                       const struct strings *wanted);

/*
 * SPIRV-Cross refuses a module that declares any type, constant or debug information that is newer
 * than SPIRV-Cross itself. It therefore gets a reduced module, which only describes the resources:
 *
 * - Functions and unknown instructions are left out.
 * - A float or a buffer address becomes an integer of the same size.
 * - Any other unknown type becomes a sampler, which has no size, so that no size is guessed.
 * - An untyped variable becomes an ordinary variable.
 * - The version is 1.0, for which SPIRV-Cross lists the variables of all entry points together.
 *
 * Ids keep their numbers, so what SPIRV-Cross reports can be looked up in the declarations.
 */
#pragma once

#include "daemon/worker/reflector/declarations.h"

/*
 * Returns the reduced module, aligned for 32-bit words. It is not valid SPIR-V, and is only for
 * reflection.
 */
struct slice reduce_module(struct arena *arena, const struct declarations *declarations);

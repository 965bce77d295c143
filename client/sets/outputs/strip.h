/* Removes from a module what only debuggers and reflection tools read. */
#pragma once

#include "proto/base/arena.h"

/*
 * Returns a copy of the well-formed `module` without its names, sources, paths, lines and HLSL
 * semantics, and without the extensions that only those needed. The strings that debugPrintf uses
 * remain.
 */
struct slice strip_module(struct arena *arena, struct slice module);

/* Removes what only a debugger reads from a module. */
#pragma once

#include "proto/base/arena.h"

/* Drops names, sources and lines. Strings stay if an instruction such as debugPrintf may use them.
 */
struct slice strip_module(struct arena *arena, struct slice module);

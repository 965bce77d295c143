/* Whether a preloaded library can reach a compiler, judged by their dynamic symbols. */
#pragma once

#include "proto/base/slice.h"

/*
 * Both are the bytes of ELF files. False only if `preload` defines no symbol that `code` names,
 * needs nothing but the C library, and has no constructor or destructor of its own.
 */
bool symbols_may_override(struct slice preload, struct slice code);

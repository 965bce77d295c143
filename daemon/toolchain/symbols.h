/* Decides from their dynamic symbols whether a preloaded library can affect a compiler. */
#pragma once

#include "proto/base/slice.h"

/*
 * Returns whether the library `preload` may change the behaviour of `code`. Both arguments are the
 * bytes of ELF files. The answer is false only if `preload` defines no symbol that `code` names,
 * depends on nothing but the C library, and has no constructor or destructor of its own.
 */
bool symbols_may_override(struct slice preload, struct slice code);

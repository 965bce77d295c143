/*
 * Guesses what a precompiled module, a .slang-module file, makes the compiler look for. The format
 * is undocumented and varies between releases, so the scan always sets `is_doubtful`, and a worker
 * must confirm that no path is missing. A good guess still matters: a request that lacks a
 * candidate can never be a hit.
 */
#pragma once

#include "client/compilers/slang/scan.h"

bool slang_is_precompiled(struct slice bytes);

struct slang_scan slang_precompiled_scan(struct arena *arena, struct slice bytes);

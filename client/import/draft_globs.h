/* Replaces shaders that differ only in their files by one shader with a glob. */
#pragma once

#include "client/import/draft.h"

/*
 * Uses a glob only if the glob, with at most a few exceptions, finds on disk exactly the files that
 * it replaces. The draft therefore stands for the same variants as before.
 */
void draft_use_globs(struct draft *draft, struct arena *arena);

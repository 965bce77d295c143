/* Replaces shaders that differ only in their files by one shader with a glob. */
#pragma once

#include "client/import/draft.h"

/*
 * A glob is written only if, with at most a few exceptions, it finds on disk exactly the files
 * that it replaces. The draft therefore stands for the same variants as before.
 */
void draft_use_globs(struct draft *draft, struct arena *arena);

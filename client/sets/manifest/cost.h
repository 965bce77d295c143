/* The work that a manifest asks for, which is known before any of it is done. */
#pragma once

#include "client/sets/manifest/manifest.h"

/* Returns the limit that the manifest passes, as a mistake with its place; or null. */
const char *cost_check(const struct manifest *manifest, struct arena *arena);

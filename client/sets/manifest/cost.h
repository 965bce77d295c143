/* Estimates the work that a manifest asks for, before any of that work is done. */
#pragma once

#include "client/sets/manifest/manifest.h"

/* Returns an error message, with its place, if the manifest exceeds a limit; otherwise null. */
const char *cost_check(const struct manifest *manifest, struct arena *arena);

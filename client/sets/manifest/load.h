/* Reads a manifest, with those that it includes. */
#pragma once

#include "client/sets/manifest/manifest.h"

/*
 * Returns the first mistake as "PATH:LINE: CAUSE", or null. All is kept in `arena`. `compiler` is
 * for a manifest that names none.
 */
const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path, const struct compiler *compiler);

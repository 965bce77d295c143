/* Reads a manifest, together with the manifests that it includes. */
#pragma once

#include "client/sets/manifest/manifest.h"

/*
 * Loads the manifest at `path` into `arena`. `compiler` is the default for a manifest that names no
 * compiler. Returns the first mistake as "PATH:LINE: CAUSE", or null.
 */
const char *manifest_load(struct manifest *manifest, struct arena *arena, struct sources *sources,
                          const char *path, const struct compiler *compiler);

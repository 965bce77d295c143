/*
 * The variants that --only selects. Each value of the option adds variants, and is read as the
 * first of these that selects any:
 *
 *   GLOB                    the variants whose names match
 *   PATH                    those whose source matches, from the working or the manifest's folder
 *   AXIS=GLOB,AXIS=GLOB...  those whose labels all match; here source=PATH tests the source
 */
#pragma once

#include "client/sets/manifest/variants.h"

struct selection {
    VEC_FIELDS(size_t); /* indexes of variants, in their order */
};

/* Selects every variant if `only` is empty. Returns an error message, or null. */
const char *selection_make(struct selection *selection, struct arena *arena,
                           const struct strings *only, const struct manifest *manifest,
                           const struct variants *variants);

/*
 * A listing is a manifest's variants, as `shaderd-client build` passes them to libshaderd. The
 * library has no YAML parser of its own, because it loads nothing but the C library.
 *
 *   listing ::= text(BUILD_NAME) text(error) strings(inputs) number(count) variant*
 *   variant ::= text(name) text(id) strings(axes) bytes(spec)
 */
#pragma once

#include "client/variant/spec.h"

/* The option of `build` that makes it print a listing, and compile nothing. */
#define LISTING_OPTION "--list-for-library"

struct listed_variant {
    const char *name;
    const char *id;
    struct strings axes; /* each axis's name, and then the variant's label on that axis */
    struct slice spec;   /* from variant_spec_encode() */
};

struct listing {
    const char *error;     /* why the manifest could not be read, or null */
    struct strings inputs; /* the manifest's files, and the folders that its globs searched */
    VEC(struct listed_variant) variants;
};

void listing_encode(struct buf *out, const struct listing *listing);

/*
 * Returns false unless `bytes` is a complete listing, written by a shaderd with the same
 * BUILD_NAME. The strings and slices in `listing` point into `bytes`.
 */
bool listing_decode(struct listing *listing, struct arena *arena, struct slice bytes);

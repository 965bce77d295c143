/*
 * All that it takes to make one variant, without the manifest that it came from. `build` and the C
 * API both compile from this, which is why they get the same keys.
 *
 *   spec  ::= name source flags strings(typed_defines) validates allows_unoptimized
 *   flags ::= dialect number(count) (kind strings(words))* defines include_dirs
 */
#pragma once

#include "client/compilers/flags.h"

struct variant_spec {
    const char *name; /* for reports; may be null */
    const char *source;
    struct compile_flags flags;
    /* The defines with each {AXIS} in a value kept as it was typed; none if no value has one. */
    struct strings typed_defines;
    bool validates;
    bool allows_unoptimized; /* -O may be dropped if only the optimizer fails */
};

void variant_spec_encode(struct buf *out, const struct variant_spec *spec);

/* The spec points into the reader's input. */
struct variant_spec variant_spec_decode(struct wire_reader *reader, struct arena *arena);

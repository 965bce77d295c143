/*
 * All that it takes to make one variant, without the manifest that it came from. `build` and the C
 * API both compile from this, which is why they get the same keys.
 *
 *   spec  ::= name source flags strings(typed_defines) validates allows_unoptimized
 *             number(count) (flags output)*
 *   flags ::= dialect number(count) (kind strings(words))* defines include_dirs
 */
#pragma once

#include "client/compilers/flags.h"

/* A tool that runs on the module after the compile. */
struct step_spec {
    struct compile_flags flags; /* their compiler is the tool */
    const char *output;         /* the name of the file that it makes; null to replace the module */
};

struct step_specs {
    VEC_FIELDS(struct step_spec);
};

struct variant_spec {
    const char *name; /* for reports; may be null */
    const char *source;
    struct compile_flags flags;
    /* The defines with each {AXIS} in a value kept as it was typed; none if no value has one. */
    struct strings typed_defines;
    bool validates;
    bool allows_unoptimized; /* -O may be dropped if only the optimizer fails */
    struct step_specs steps;
};

void variant_spec_encode(struct buf *out, const struct variant_spec *spec);

/* The spec points into the reader's input. */
struct variant_spec variant_spec_decode(struct wire_reader *reader, struct arena *arena);

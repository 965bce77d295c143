/*
 * A spec holds everything needed to make one variant without its manifest. The `build` command and
 * the C API both compile from a spec, so they get the same cache keys. The encoding is:
 *
 *   spec  ::= name source flags strings(typed_defines) validates allows_unoptimized
 *             number(count) (flags output)*
 *   flags ::= dialect number(count) (kind strings(words))* defines include_dirs
 */
#pragma once

#include "client/compilers/flags.h"

/* A tool that runs on the module after the compile. */
struct step_spec {
    struct compile_flags flags; /* `flags.compiler` is the tool to run */
    const char *output;         /* the file that the step makes; null if it replaces the module */
};

struct step_specs {
    VEC_FIELDS(struct step_spec);
};

struct variant_spec {
    const char *name; /* for reports; may be null */
    const char *source;
    struct compile_flags flags;
    /* The defines, with each {AXIS} in a value left unexpanded. Empty if no value has an {AXIS}. */
    struct strings typed_defines;
    bool validates;
    bool allows_unoptimized; /* -O may be dropped if only the optimizer fails */
    struct step_specs steps;
};

void variant_spec_encode(struct buf *out, const struct variant_spec *spec);

/* The strings of the returned spec point into the reader's input. */
struct variant_spec variant_spec_decode(struct wire_reader *reader, struct arena *arena);

/* The plan of a manifest's build: what to compile, worked out before any variant is compiled. */
#pragma once

#include "client/sets/build.h"
#include "client/sets/selection.h"
#include "client/variant/spec.h"

/* A plan holds pointers to its own members, so it must not be copied or moved. */
struct plan {
    struct manifest manifest;
    struct resolver resolver;
    struct features features;
    struct variants variants;  /* all the variants whose required features are available */
    struct selection selected; /* the variants that --only selects */
    bool allows_unoptimized;
};

/*
 * Reads the manifest and fills in `plan`. Also adds the features to `build->report`, and the lines
 * for --list to `build->listed`. Returns an error message, or null.
 */
const char *plan_make(struct plan *plan, struct build *build);

/* Returns how one of the plan's variants is made. */
struct variant_spec plan_variant_spec(const struct plan *plan, struct arena *arena,
                                      const struct variant *variant);

/* Returns the path at which the variant's module is written. */
const char *plan_module_path(const struct build_options *options, struct arena *arena,
                             const struct variant *variant);

/* What a manifest's build is to compile, worked out before any variant is. */
#pragma once

#include "client/sets/build.h"
#include "client/sets/selection.h"
#include "client/variant/spec.h"

/* It points into itself, so it must not be moved. */
struct plan {
    struct manifest manifest;
    struct resolver resolver;
    struct features features;
    struct variants variants;  /* all that the toolchain can build */
    struct selection selected; /* those that --only leaves */
    bool allows_unoptimized;
};

/* Also adds the features, and any list, to the build's report. Returns a mistake's line, or null.
 */
const char *plan_make(struct plan *plan, struct build *build);

/* Returns how one of the plan's variants is made. */
struct variant_spec plan_variant_spec(const struct plan *plan, struct arena *arena,
                                      const struct variant *variant);

/* Where a variant's module goes. */
const char *plan_module_path(const struct build_options *options, struct arena *arena,
                             const struct variant *variant);

/* Works out what one variant is compiled with, from all the attributes that apply to it. */
#pragma once

#include "client/sets/manifest/variants.h"
#include "client/variant/spec.h"

/* The inputs to resolve_variant() that are the same for every variant of a build. */
struct resolver {
    const struct manifest *manifest;
    struct sources *sources;
    const bool *is_missing; /* for each feature, whether it is unavailable */
    /* The command line's flags, which have been checked already and override all other flags. */
    struct strings extra_flags;
    enum validation validation; /* from the settings; only a shader, choice or rule overrides it */
};

struct resolved {
    struct compile_flags flags;
    struct step_specs steps;
    const struct node *first_step; /* null if there is none */
    struct feature_tests requires;
    struct feature_tests tested; /* the feature tests of the rules that applied */
    bool validates;
    bool has_expanded_value; /* a define's value had {AXIS} */
    const char *error;       /* "PATH:LINE: CAUSE", for a flag or a name that {AXIS} made invalid */
};

enum value_braces { BRACES_EXPANDED, BRACES_KEPT };

/*
 * Returns what the variant is compiled with. If `variant` is null, returns what the manifest's top
 * level sets, without anything that has {AXIS}.
 */
struct resolved resolve_variant(const struct resolver *resolver, const struct variant *variant,
                                struct arena *arena, enum value_braces braces);

/*
 * Returns whether any of the variant's attributes has a brace or a step. If none has, resolving the
 * variant cannot fail.
 */
bool resolve_can_fail(const struct resolver *resolver, const struct variant *variant);

/* Returns the first of the tests that does not hold, or null. */
const struct feature_test *feature_tests_first_unmet(const struct feature_tests *tests,
                                                     const bool *is_missing);

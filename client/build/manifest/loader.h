/* What the files that read a manifest share. A mistake is left in the document. */
#pragma once

#include "client/build/manifest/manifest.h"

struct loader {
    struct document document;
    struct manifest *manifest;
    struct arena *arena;
    struct sources *sources;
    uint64_t variant_count; /* before exclusions */
    struct table features;  /* of struct feature, by name */
};

/* The keys that attributes_read() reads, for a list of a record's keys. */
#define ATTRIBUTE_KEYS "flags", "defines", "validate"

struct attributes attributes_read(struct loader *loader, const struct members *members);

/* Checks the defines of `attributes`, and counts their size. */
void attributes_check_defines(struct loader *loader, struct attributes *attributes);

struct feature_tests attributes_read_feature_tests(struct loader *loader, const struct node *node,
                                                   const char *what);

/* Says why `name` cannot be a macro's, or returns null. */
const char *attributes_check_macro_name(struct arena *arena, const char *name);

struct shader shader_read(struct loader *loader, const struct node *entry);

/* Adds the entries of 'when'. Without a shader, they may test only features. */
void rules_read(struct loader *loader, const struct node *node, const struct shader *shader,
                struct rules *rules);

void exclusions_read(struct loader *loader, const struct node *node, struct shader *shader);

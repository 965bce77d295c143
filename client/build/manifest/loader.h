/* What the files that read a manifest share. A mistake is left in the document. */
#pragma once

#include "client/build/manifest/manifest.h"

struct loader {
    struct document document;
    struct manifest *manifest;
    struct arena *arena;
    struct sources *sources;
    const struct compiler *compiler; /* whose flags are being read */
    const struct node *first_flag;   /* that has been read, other than a macro or a folder */
    uint64_t variant_count;          /* before exclusions */
    struct table features;           /* of struct feature, by name */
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

/* Reads the value of a 'compiler'. Returns `fallback` for a null node, or after a mistake. */
const struct compiler *attributes_read_compiler(struct loader *loader, const struct node *node,
                                                const struct compiler *fallback);

struct shader shader_read(struct loader *loader, const struct node *entry);

/* Sets the shader's files from the entries of its 'source'. Its axes must have been read. */
void shader_sources_read(struct loader *loader, const struct nodes *entries, struct shader *shader);

struct source_test source_test_read(struct loader *loader, const struct node *node);

/* Adds the entries of 'when'. Without a shader, they may test only features and sources. */
void rules_read(struct loader *loader, const struct node *node, const struct shader *shader,
                struct rules *rules);

void exclusions_read(struct loader *loader, const struct node *node, struct shader *shader);

/* Once all shaders are read, fails for a rule or an exclusion whose source matches no file. */
void rules_check_sources(struct loader *loader);

/*
 * Declarations shared by the files that read a manifest. The functions record any error in
 * `loader->document`.
 */
#pragma once

#include "client/sets/manifest/manifest.h"

/*
 * A source or entry point that a pattern names, but that a shader lacks. It is an error only if no
 * other shader has it.
 */
struct missed_match {
    const struct node *node;
    const char *complaint;
};

struct loader {
    struct document document;
    struct manifest *manifest;
    struct arena *arena;
    struct sources *sources;
    const struct compiler *compiler; /* the compiler whose flags are being read */
    const struct node *first_flag;   /* the first flag read that is not -D or -I */
    uint64_t variant_count;          /* before exclusions */
    struct table features;           /* of struct feature, by name */
    struct table matched; /* the addresses of the pattern nodes that some shader does match */
    VEC(struct missed_match) missed;
};

/* The keys that attributes_read() reads, for use in the `allowed` list of document_record(). */
#define ATTRIBUTE_KEYS "flags", "defines", "validate", "then"

struct attributes attributes_read(struct loader *loader, const struct members *members);

/* Adds `text` to the attributes' size, and its braces to their count. */
void attributes_count_text(struct attributes *attributes, const char *text);

/* Reads the entries of 'then', and adds them to `attributes->steps`. */
void steps_read(struct loader *loader, const struct node *node, struct attributes *attributes);

/* Checks the defines of `attributes`, and counts their size. */
void attributes_check_defines(struct loader *loader, struct attributes *attributes);

struct feature_tests attributes_read_feature_tests(struct loader *loader, const struct node *node,
                                                   const char *what);

/* Returns why `name` cannot be the name of a macro, or null if it can. */
const char *attributes_check_macro_name(struct arena *arena, const char *name);

/* Reads the value of a 'compiler'. Returns `fallback` for a null node, or after a mistake. */
const struct compiler *attributes_read_compiler(struct loader *loader, const struct node *node,
                                                const struct compiler *fallback);

/*
 * Adds a shader to the manifest, or one shader for each file if there is an axis of entry points.
 */
void shader_read(struct loader *loader, const struct node *entry);

/* The value of an axis whose choices are the entry points of a Slang file. */
#define ENTRY_POINTS "entry_points"

/*
 * Reads the shader's axes. Returns the index of the axis of entry points, or the number of axes if
 * there is no such axis.
 */
size_t axes_read(struct loader *loader, const struct node *node, struct shader *shader);

/*
 * Returns a copy of `whole` that has `file` as its only source, and that file's entry points as the
 * choices of the axis with index `entry_axis`.
 */
struct shader axes_take_entry_points(struct loader *loader, const struct shader *whole,
                                     size_t entry_axis, struct source_file *file);

/* Sets the shader's files from the entries of its 'source'. Its axes must have been read. */
void shader_sources_read(struct loader *loader, const struct nodes *entries, struct shader *shader);

struct source_test source_test_read(struct loader *loader, const struct node *node);

/*
 * Adds the entries of 'when'. If `shader` is null, the entries may test only features and sources.
 */
void rules_read(struct loader *loader, const struct node *node, const struct shader *shader,
                struct rules *rules);

void exclusions_read(struct loader *loader, const struct node *node, struct shader *shader);

/*
 * Fails if a pattern names a source or an entry point that no shader has. Call this function once
 * all shaders are read.
 */
void rules_check_matches(struct loader *loader);

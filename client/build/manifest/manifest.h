/* A manifest, read and checked. docs/manifests.md describes the format. */
#pragma once

#include "client/build/manifest/document.h"
#include "client/exec/compiler.h"

enum { MANIFEST_MAX_VARIANTS = 1000000 };

enum validation { VALIDATION_UNSET, VALIDATION_OFF, VALIDATION_STRICT };

struct feature_test {
    size_t feature;     /* an index of the manifest's features */
    bool wants_missing; /* written as !NAME */
};

struct feature_tests {
    VEC_FIELDS(struct feature_test); /* all of them must hold */
};

/* What the manifest, a shader, a choice or a rule adds to a variant. Any text may hold {AXIS}. */
struct attributes {
    struct nodes flags;
    struct members defines; /* a null value removes the earlier defines of its name */
    struct feature_tests requires;
    enum validation validation;
    size_t size;        /* roughly the length of these as text, for the limits */
    size_t brace_count; /* of the { in that text */
};

struct choice {
    const char *label;
    struct attributes attributes;
};

struct axis {
    const char *name;
    VEC(struct choice) choices;
    size_t stride; /* a variant's choice is its number / stride % choices.count */
};

struct condition {
    size_t axis;
    VEC(size_t) choices; /* a variant meets the condition if it has any of them */
};

struct pattern {
    VEC_FIELDS(struct condition); /* a variant matches if it meets all of them */
};

/* An entry of 'when'. */
struct rule {
    struct pattern pattern;
    struct feature_tests features;
    struct attributes attributes;
};

struct rules {
    VEC_FIELDS(struct rule);
};

/* One of the files that a shader's 'source' stands for. */
struct source_file {
    const char *path;        /* as seen from the working folder */
    const char *subfolder;   /* the part of its folder that a wildcard matched: "", or "a/b/" */
    const struct node *node; /* the text that named it */
    bool has_axes;           /* `node` has {AXIS}, so each variant has a path of its own */
};

struct shader {
    VEC(struct source_file) files;
    bool names_many_files;   /* its source is a list or a glob */
    const struct node *name; /* a template; or null for the default */
    struct place place;      /* where a mistake in a variant's name is reported */
    struct attributes attributes;
    VEC(struct axis) axes;
    const struct axis **sorted_axes; /* by name */
    VEC(struct pattern) exclusions;
    struct rules rules;
    size_t combination_count; /* of choices, for each file */
};

struct feature {
    const char *name;
    const char *probe; /* an extension, or a shader's path */
    const char *macro; /* one more for the embedded header to define; or null */
    struct place place;
};

struct manifest {
    const char *path;
    const struct compiler *compiler; /* whose flags it holds */
    struct strings inputs; /* the files of the manifest, and the folders that its globs searched */
    struct rules shared;   /* for every shader: each file's own attributes, and then its rules */
    VEC(struct feature) features;
    VEC(struct shader) shaders;
};

/* Returns null, and sets `index`; or says that there is no such feature. */
const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index);

/* Sets `path` to `name` as seen from the working folder. Says why it cannot be read, or null. */
const char *manifest_find_file(struct sources *sources, struct arena *arena,
                               const struct place *place, const char *name, const char **path);

/* A manifest, read and checked. docs/manifest-reference.md describes the format. */
#pragma once

#include "client/exec/compiler.h"
#include "client/sets/manifest/document.h"
#include "client/sets/manifest/entry_points.h"
#include "client/sets/manifest/source_glob.h"

enum { MANIFEST_MAX_VARIANTS = 1000000 };

enum validation { VALIDATION_UNSET, VALIDATION_OFF, VALIDATION_STRICT };

struct feature_test {
    size_t feature;     /* an index of the manifest's features */
    bool wants_missing; /* written as !NAME */
};

struct feature_tests {
    VEC_FIELDS(struct feature_test); /* all of them must hold */
};

/* An entry of 'then'. */
struct step {
    const struct compiler *tool;
    struct nodes flags;
    /* A template for the file's name; null if the step replaces the module. */
    const struct node *output;
    const struct node *node;
};

/* What the manifest, a shader, a choice or a rule adds to a variant. Any text may hold {AXIS}. */
struct attributes {
    struct nodes flags;
    struct members defines; /* a YAML null as the value removes earlier defines of that name */
    VEC(struct step) steps;
    struct feature_tests requires;
    enum validation validation;
    size_t size;        /* roughly the length of the attributes as text, for the limits */
    size_t brace_count; /* how many opening braces that text has */
};

struct choice {
    const char *label;
    const struct entry_point *entry_point; /* null unless the axis is of entry points */
    struct attributes attributes;
};

struct axis {
    const char *name;
    VEC(struct choice) choices;
    bool is_entry_points; /* if so, the shader has only one file, which gave the choices */
    size_t stride;        /* a variant's choice has the index number / stride % choices.count */
};

struct condition {
    size_t axis;
    VEC(size_t) choices; /* indexes of choices; a variant must have one of them */
};

/* A path or a glob that sources are tested against. */
struct source_test {
    struct source_glob glob;
    const struct node *node;
    bool is_exception; /* written as !PATH */
};

/*
 * A source passes the filter if it matches no exception and matches at least one ordinary test. If
 * there are no ordinary tests, only the exceptions apply.
 */
struct source_filter {
    VEC_FIELDS(struct source_test);
};

/* A variant matches if it meets all of the conditions, and its source passes the filter. */
struct pattern {
    VEC_FIELDS(struct condition);
    struct source_filter sources;
};

/* An entry of 'when'; or, with only a pattern, an entry of 'exclude'. */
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
    const char *full_path;   /* as source_glob_path() gives it */
    const char *subfolder;   /* the part of its folder that a wildcard matched: "", or "a/b/" */
    const struct node *node; /* the text that named it */
    bool is_from_glob;
    bool has_axes; /* the path has {AXIS}, so it differs from variant to variant */
};

struct shader {
    const struct compiler *compiler;
    VEC(struct source_file) files;
    /*
     * The !PATH entries of 'source'. They are already applied to `files`, except to files with
     * axes.
     */
    struct source_filter exceptions;
    bool names_many_files;   /* the shader's 'source' is a list or a glob */
    const struct node *name; /* a template; or null for the default */
    /* A template for the id, which selects variants together with axes; may be null. */
    const struct node *id;
    struct place place; /* where a mistake in a variant's name is reported */
    struct attributes attributes;
    VEC(struct axis) axes;
    const struct axis **sorted_axes; /* by name */
    struct rules exclusions;
    struct rules rules;
    size_t combination_count; /* how many combinations of choices each file has */
};

struct feature {
    const char *name;
    const char *probe; /* an extension, or a shader's path */
    const char *macro; /* an extra macro for the embedded header to define, or null */
    struct place place;
};

struct manifest {
    const char *path;
    const char *working_folder;
    const struct compiler *compiler; /* for the top level's flags, and for shaders that name none */
    /*
     * The manifest's own files, the folders that its globs searched, and the files that gave entry
     * points.
     */
    struct strings inputs;
    /* Rules for all shaders: each file's top-level attributes, then its 'when'. */
    struct rules shared;
    VEC(struct feature) features;
    VEC(struct shader) shaders;
    bool uses[DIALECT_COUNT]; /* whether a shader or a step uses that compiler or tool */
    struct strings warnings;  /* each as "PATH:LINE: warning: CAUSE" */
};

/*
 * Returns whether a source passes the filter. `full_path` must come from source_glob_path(). An
 * empty filter passes every source.
 */
bool source_filter_passes(const struct source_filter *filter, const char *full_path);

/* Sets `index` to the feature with that name and returns null, or returns an error message. */
const char *manifest_find_feature(const struct manifest *manifest, struct arena *arena,
                                  const char *name, size_t *index);

/*
 * Sets `path` to the file `name`, which is relative to `place->folder`, as seen from the working
 * folder. Returns why the file cannot be read, or null if it can.
 */
const char *manifest_find_file(struct sources *sources, struct arena *arena,
                               const struct place *place, const char *name, const char **path);

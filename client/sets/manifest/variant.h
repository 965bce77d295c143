/* One variant of a manifest. */
#pragma once

#include "client/sets/manifest/manifest.h"

/* A list of the shader's rules whose patterns a variant matches, in their order. */
struct matched_rule {
    const struct rule *rule;
    const struct matched_rule *next;
};

struct variant {
    const char *name;
    const char *id; /* the shader's id, for a look-up by axes; several sources may share one */
    const struct shader *shader;
    const struct source_file *file;
    const char *source;    /* as seen from the working folder */
    const char *full_path; /* of the source, as source_glob_path() gives it */
    size_t number;         /* the number of the variant's combination of choices */
    /* The rules that its choices match; their source filters are not yet applied. */
    const struct matched_rule *rules;

    /* The variant's files, as paths below the output folder. */
    const char *file_name; /* the compiler's output, such as "NAME.spv" */
    bool is_spirv;         /* false if that file is of another target, such as DXIL */
    bool runs_tool[DIALECT_COUNT];
    struct strings step_files; /* the files that the variant's steps write */
};

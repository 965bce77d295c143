/* One run of `shaderd-client build`, from a manifest or from a file of commands. */
#pragma once

#include "client/build/features.h"
#include "client/build/progress.h"

/* Paths that are not given are null. */
struct build_options {
    const char *input;
    const char *output_folder;
    const char *embed_name;
    const char *depfile;
    const char *depfile_target;
    struct feature_rules features;
    size_t width;
    bool lists;
    bool lists_commands; /* in place of names */
    bool keeps_going;
    bool is_portable;
    bool is_for_cmake;
};

struct build {
    const struct build_options *options;
    struct route *route;
    struct sources sources;
    struct arena arena;
    struct progress progress;
    bool has_used_stdout; /* a command wrote its output there, so no summary may follow */
    json_t *report;       /* what --json prints; the counts are added at the end */
};

/* Each returns why it could not start or finish, or null. A failed compile is only counted. */
const char *build_manifest(struct build *build);
const char *build_commands(struct build *build);

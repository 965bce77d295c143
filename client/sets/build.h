/* One run of `shaderd-client build`, from a manifest or from a file of commands. */
#pragma once

#include "client/sets/options.h"
#include "client/sets/progress.h"

struct build {
    const struct build_options *options;
    struct setups *setups; /* of the compilers that the build uses */
    struct route *route;
    struct sources sources;
    struct arena arena;
    struct progress progress;
    struct strings listed; /* the lines that --list prints */
    bool has_used_stdout;  /* a command wrote its output there, so no summary may follow */
    json_t *report;        /* what --json prints; the counts are added at the end */
};

/* Each returns why it could not start or finish, or null. A failed compile is only counted. */
const char *build_manifest(struct build *build);
const char *build_commands(struct build *build);

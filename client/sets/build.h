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
    bool has_used_stdout;  /* a command wrote its output to stdout, so print no summary */
    json_t *report;        /* what --json prints; the counts are added at the end */
};

/*
 * Each returns an error message if the build could not start or finish, and otherwise null. A
 * failed compile is no such error: it is counted in `build->progress`.
 */
const char *build_manifest(struct build *build);
const char *build_commands(struct build *build);

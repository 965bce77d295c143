/* The options of `shaderd-client build`. */
#pragma once

#include "client/sets/embed/embed.h"
#include "client/sets/features.h"
#include "proto/program/cli.h"

/* The parsed command line. A path that was not given is null. */
struct build_options {
    const char *input;
    const char *output_folder;
    const char *depfile;
    const char *depfile_target;
    const char *cmake_binary_folder; /* CMake resolves the depfile's relative paths from here */
    struct feature_rules features;
    struct embed_options embed;
    struct strings extra_flags; /* for every variant */
    struct strings only;        /* the values of --only (see selection.h); empty to build all */
    size_t width;
    size_t slowest; /* how many of the slowest variants to list after the summary */
    bool lists;
    bool lists_commands; /* list command lines instead of names */
    bool keeps_going;
    bool strips;
    bool reports_variants; /* the report gets an entry for each variant, which costs memory */
    bool reflects;         /* each variant's entry includes its module's interface */
    bool is_for_cmake;
    bool is_for_msbuild;
};

extern const struct cli_option build_option_table[];

/* Returns what is wrong with the command line, or null. */
const char *build_options_read(struct build_options *options, const struct cli *cli,
                               struct arena *arena);

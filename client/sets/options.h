/* The options of `shaderd-client build`. */
#pragma once

#include "client/sets/embed/embed.h"
#include "client/sets/features.h"
#include "proto/program/cli.h"

/* Paths that are not given are null. */
struct build_options {
    const char *input;
    const char *output_folder;
    const char *depfile;
    const char *depfile_target;
    const char *cmake_binary_folder; /* from which CMake reads the depfile's relative paths */
    struct feature_rules features;
    struct embed_options embed;
    struct strings extra_flags; /* for every variant */
    struct strings only;        /* the variants to build, as selection.h says; none for all */
    size_t width;
    size_t slowest; /* how many to list after the summary */
    bool lists;
    bool lists_commands; /* in place of names */
    bool keeps_going;
    bool strips;
    bool reports_variants; /* each one, which costs memory */
    bool reflects;         /* with its interface */
    bool is_for_cmake;
    bool is_for_msbuild;
};

extern const struct cli_option build_option_table[];

/* Returns what is wrong with the command line, or null. */
const char *build_options_read(struct build_options *options, const struct cli *cli,
                               struct arena *arena);

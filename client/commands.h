/* The commands of shaderd-client. Each is defined in the file that implements it. */
#pragma once

#include "client/exec/setup.h"
#include "proto/program/cli.h"

struct command {
    const char *name;
    const char *brief;
    struct cli_syntax syntax;
    /* Runs the command, with the toolchain already chosen in `setup`. Returns the exit status. */
    int (*run)(const struct cli *cli, struct setup *setup);
};

#define OPTION_JSON                                \
    {                                              \
        "--json", NULL, "print the report as JSON" \
    }
#define OPTIONS_END      \
    {                    \
        NULL, NULL, NULL \
    }

extern const struct command command_build;
extern const struct command command_import;
extern const struct command command_probe;
extern const struct command command_inspect;
extern const struct command command_config;
extern const struct command command_stats;
extern const struct command command_failures;
extern const struct command command_explain;
extern const struct command command_toolchain;
extern const struct command command_status;
extern const struct command command_stop;
extern const struct command command_push;
extern const struct command command_gc;
extern const struct command command_clear;
extern const struct command command_verify;

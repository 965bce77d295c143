/* Parses shaderd's own command lines, which take options from a table and the settings' flags. */
#pragma once

#include "proto/program/settings.h"

enum { CLI_EXIT_USAGE = 2 };

struct cli_option {
    const char *name;
    const char *value_name; /* null if the option takes no value */
    const char *help;       /* null to leave the option out of the help */
};

struct cli_syntax {
    const char *usage;
    const char *summary;
    /* An array that ends with a null `name`; the pointer may be null. */
    const struct cli_option *options;
    const char *examples;
    size_t min_operands;
    size_t max_operands;
    bool takes_other_flags; /* unknown flags count as operands */
};

struct cli_given {
    const char *name;
    const char *value;
};

struct cli {
    VEC(struct cli_given) given;
    struct strings operands;
    bool wants_help;
};

/*
 * Parses `arguments` into `cli`. Returns an error message, or null on success. Everything that the
 * parser allocates lasts as long as the settings.
 */
const char *cli_parse(struct cli *cli, const struct cli_syntax *syntax, struct settings *settings,
                      const struct strings *arguments);

/* Returns the last value of an option, "" if it takes no value, or null if it was not given. */
const char *cli_value(const struct cli *cli, const char *name);
bool cli_has(const struct cli *cli, const char *name);

/* Returns every value of an option, in order. */
struct strings cli_values(const struct cli *cli, struct arena *arena, const char *name);

/*
 * Returns a message that says that `argument` is not an option, and suggests the nearest option.
 * `options` may be null.
 */
const char *cli_describe_unknown(const struct cli_option *options, struct arena *arena,
                                 const char *argument);

void cli_print_help(const struct cli_syntax *syntax);

/* Prints "shaderd: " and the message on standard error, and returns `status`. */
int cli_fail(int status, const char *format, ...) PRINTF_LIKE(2, 3);

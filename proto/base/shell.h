/* Arguments as a POSIX shell quotes them. Nothing is ever expanded or run. */
#pragma once

#include "proto/base/arena.h"

/* The arguments on one line, each quoted if it needs to be. */
const char *shell_join(struct arena *arena, const struct strings *arguments);

const char *shell_quote(struct arena *arena, const char *argument);

struct shell_reader {
    struct slice rest;
    size_t lines_read;
    const char *comment; /* of the last line, from its "#"; or "" */
};

/*
 * Reads the next line's words, which are none for a blank line or a comment. Quotes and a
 * backslash continue a line. Returns what is wrong with the line, or null.
 */
const char *shell_read_line(struct shell_reader *reader, struct arena *arena,
                            struct strings *words);

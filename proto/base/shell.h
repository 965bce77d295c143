/* Quotes and splits arguments as a POSIX shell does. Nothing is ever expanded or run. */
#pragma once

#include "proto/base/arena.h"

/* Returns the arguments as one line, and quotes each argument that needs it. */
const char *shell_join(struct arena *arena, const struct strings *arguments);

const char *shell_quote(struct arena *arena, const char *argument);

struct shell_reader {
    struct slice rest;
    size_t lines_read;
    const char *comment; /* the comment on the line that was read last, from its "#" on, or "" */
};

/*
 * Appends the words of the next line to `words`. A blank line or a comment has no words. An open
 * quote or a backslash continues the line. Returns an error message, or null on success.
 */
const char *shell_read_line(struct shell_reader *reader, struct arena *arena,
                            struct strings *words);

/*
 * The file of calls that SHADERD_RECORD writes, and that `build --commands` and `import` read.
 *
 *   line ::= arguments, quoted as in a shell [" # " compiler " in " folder] "\n"
 *
 * The part in brackets is called the ending. It is a shell comment, and a line without it is a
 * valid call too. In the folder, a control character or a percent sign is written as %XX.
 */
#pragma once

#include "client/exec/setup.h"

struct recorded_call {
    size_t line;
    struct strings arguments;
    /* This and `folder` are both null if the line has no ending. */
    const struct compiler *compiler;
    const char *folder; /* "" if the working folder had been removed */
};

struct recorded_calls {
    VEC_FIELDS(struct recorded_call);
};

/* Appends the comment that names a line's compiler and its working folder. */
void call_file_put_ending(struct buf *line, const struct compiler *compiler, const char *folder);

/* Appends one call to the file at `path`. Returns 0 or an errno value. */
int call_file_append(const char *path, const struct setup *setup, const struct strings *arguments);

/*
 * Reads the calls in the file at `path`, or in standard input if `path` is "-". Returns an error
 * message, or null on success.
 */
const char *call_file_read(struct recorded_calls *calls, struct arena *arena, const char *path);

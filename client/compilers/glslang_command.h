/* As much of glslang's command line as can be cached. The rest passes through. */
#pragma once

#include "proto/request.h"

struct glslang_command {
    const char *uncached; /* why it must pass through, or null */
    struct strings flags; /* in the caller's order */
    struct strings defines;
    struct strings include_dirs;
    const char *input;
    const char *suffix;
    const char *output; /* null if it cannot be told */
    const char *target; /* the output, as the depfile spells it */
    const char *depfile;
    bool is_hex;
    bool is_debug;
    bool may_embed_command; /* newer versions put it in their source-level debug information */
};

/* Borrows the arguments. */
void glslang_command_parse(struct glslang_command *command, struct arena *arena,
                           const struct strings *arguments);

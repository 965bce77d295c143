/* The part of glslang's command line that can be cached. With any other, the real glslang runs. */
#pragma once

#include "client/exec/compiler.h"

struct glslang_command {
    struct parsed_command parsed;
    struct parsed_input input; /* its flags are in the caller's order; its name may be null */
    const char *target;        /* the output, as the depfile spells it */
    const char *depfile;
};

/* The `parse` operation of struct compiler, and the whole of what it returned. */
const struct parsed_command *glslang_command_parse(struct arena *arena, struct sources *sources,
                                                   const char *folder,
                                                   const struct strings *arguments);
const struct glslang_command *glslang_command_of(const struct parsed_command *parsed);

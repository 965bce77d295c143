/* Parses the glslang command lines that can be cached. Any other runs the real glslang as typed. */
#pragma once

#include "client/exec/compiler.h"

struct glslang_command {
    struct parsed_command parsed;
    /* The flags are in the caller's order. The source's name may be null. */
    struct parsed_input input;
    const char *target; /* the output's path, as the depfile's target */
    const char *depfile;
};

/*
 * glslang_command_parse() implements the `parse` operation of struct compiler. glslang_command_of()
 * returns the whole command that contains a result of that operation.
 */
const struct parsed_command *glslang_command_parse(struct arena *arena, struct sources *sources,
                                                   const char *folder,
                                                   const struct strings *arguments);
const struct glslang_command *glslang_command_of(const struct parsed_command *parsed);

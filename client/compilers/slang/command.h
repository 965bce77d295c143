/* Parses the command line of slangc. */
#pragma once

#include "client/exec/compiler.h"

/*
 * Implements the `parse` operation of struct compiler. The command has one input, or none if it
 * names no source.
 */
const struct parsed_command *slang_command_parse(struct arena *arena, struct sources *sources,
                                                 const char *folder,
                                                 const struct strings *arguments);

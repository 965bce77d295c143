/* Tells a compiler from any other program that a build may put after shaderd-client. */
#pragma once

#include "client/exec/setup.h"

bool launcher_has_compiler_name(const char *path);

/* Whether the program at `path`, with these arguments, is a compile that shaderd can serve or
 * check. */
bool launcher_is_compile(const char *path, const struct strings *arguments);

/* Answers --help, --version and --show-limits when there is no real glslc to ask. */
#pragma once

#include "client/compilers/glslc/command.h"

struct slice glslc_help(struct arena *arena, enum glslc_goal goal);

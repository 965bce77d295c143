/* What shaderd-glslc says of itself, when there is no real glslc to ask. */
#pragma once

#include "client/compilers/glslc_command.h"

struct slice glslc_help(struct arena *arena, enum glslc_goal goal);

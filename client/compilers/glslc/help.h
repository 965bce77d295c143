/* shaderd-glslc's own --help, --version and --show-limits, for when there is no real glslc to ask.
 */
#pragma once

#include "client/compilers/glslc/command.h"

struct slice glslc_help(struct arena *arena, enum glslc_goal goal);

/* glslc, whose files, streams and exit status shaderd-glslc reproduces. */
#pragma once

#include "client/exec/compiler.h"

extern const struct compiler glslc_compiler;

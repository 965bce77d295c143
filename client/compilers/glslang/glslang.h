/* glslang, whose files, streams and exit status shaderd-glslang reproduces. */
#pragma once

#include "client/exec/compiler.h"

extern const struct compiler glslang_compiler;

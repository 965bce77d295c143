/* slangc, whose files, streams and exit status shaderd-slangc reproduces. */
#pragma once

#include "client/exec/compiler.h"

extern const struct compiler slang_compiler;

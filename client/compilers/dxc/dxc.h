/* The DirectX Shader Compiler, whose files, streams and exit status shaderd-dxc reproduces. */
#pragma once

#include "client/exec/compiler.h"

extern const struct compiler dxc_compiler;

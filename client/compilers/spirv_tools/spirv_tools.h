/* The tools whose input is a SPIR-V module. They read no other file. */
#pragma once

#include "client/exec/compiler.h"

extern const struct compiler spirv_opt_tool;
extern const struct compiler spirv_cross_tool;

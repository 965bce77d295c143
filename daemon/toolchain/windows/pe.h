/* Reads PE files, the programs and DLLs of Windows. */
#pragma once

#include "proto/base/arena.h"

/* Returns whether the bytes are a 64-bit or 32-bit program or DLL. */
bool pe_is_image(struct slice bytes);

/* Returns the names of the DLLs that the file imports from, including the delay-loaded ones. */
struct strings pe_imports(struct arena *arena, struct slice bytes);

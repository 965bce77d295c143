/* Windows' programs and DLLs, as files. */
#pragma once

#include "proto/base/arena.h"

/* Whether the bytes are those of a 64-bit or 32-bit program or DLL. */
bool pe_is_image(struct slice bytes);

/* The names of the DLLs that it imports from, at once or when first used. */
struct strings pe_imports(struct arena *arena, struct slice bytes);

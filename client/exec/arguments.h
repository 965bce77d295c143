/* Turns a request back into a compiler's command line. */
#pragma once

#include "proto/request.h"

/*
 * Returns the arguments that compile `request` to `output`. For glslc and glslang, these are the
 * flags, an -o, the defines, the include folders and the source. For a dialect that lists
 * candidates, they are the flags with their placeholders expanded.
 */
struct strings arguments_for_request(struct arena *arena, const struct request *request,
                                     const char *output);

/* A request, turned back into a compiler's command line. */
#pragma once

#include "proto/request.h"

/* Its flags, an -o, its macros and folders, and its source: as glslc and glslang both take them. */
struct strings arguments_for_request(struct arena *arena, const struct request *request,
                                     const char *output);

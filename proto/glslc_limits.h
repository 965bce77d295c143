/* Lists the resource limits that -flimit and a limits file can name. */
#pragma once

#include "proto/base/buf.h"

/*
 * The number of limits that libshaderc 2023.2 has. Later versions added the limits for mesh
 * shading.
 */
enum { RESOURCE_LIMITS_IN_EVERY_VERSION = 83 };

enum resource_limit_kind {
    RESOURCE_LIMIT_UNKNOWN,
    RESOURCE_LIMIT_IGNORED, /* glslang lists this name in its limits files, but glslc skips it */
    RESOURCE_LIMIT_KNOWN,
};

/* Looks up a limit by name. For a known name, sets `limit` to its shaderc_limit. */
enum resource_limit_kind resource_limit_find(const char *name, uint32_t *limit);

/* Appends the default limits in the form of a limits file, as glslc --show-limits does. */
void resource_limits_put_defaults(struct buf *out);

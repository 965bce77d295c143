/* glslang and slangc escape the paths in their depfiles in the same way. */
#pragma once

#include "proto/base/buf.h"

/* Appends `path` as those compilers write it in a rule for Make. */
void rule_path_put(struct buf *rule, const char *path);

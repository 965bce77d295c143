/* Finds the files of Vulkan-Headers and SPIRV-Headers. */
#pragma once

#include "proto/base/arena.h"

/*
 * Looks for `name` under $VULKAN_SDK, then under the prefix that shaderd was built against, and
 * then under the system's prefixes. Returns the file's path, or null.
 */
const char *sdk_find(struct arena *arena, const char *name);

/* As sdk_find(), for a file with several possible names. Each prefix is tried with all of them. */
const char *sdk_find_any(struct arena *arena, const struct strings *names);

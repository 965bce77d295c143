/* Finds the files of Vulkan-Headers and SPIRV-Headers. */
#pragma once

#include "proto/base/arena.h"

/* `name` under $VULKAN_SDK, the prefix that shaderd was built against, or the system's. Or null. */
const char *sdk_find(struct arena *arena, const char *name);

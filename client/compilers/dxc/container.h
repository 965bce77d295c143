/* Reads the DirectX container that DXC writes for DXIL. */
#pragma once

#include "proto/base/arena.h"

/* Returns the plain file name that DXC chose for the container's debug file, or null. */
const char *dxc_container_debug_name(struct arena *arena, struct slice container);

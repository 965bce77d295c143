/* Reads the DirectX container that DXC writes for DXIL. */
#pragma once

#include "proto/base/arena.h"

/*
 * Returns the name that DXC chose for the container's debug file. Returns null if there is none, or
 * if the name has a folder or does not end in ".pdb".
 */
const char *dxc_container_debug_name(struct arena *arena, struct slice container);

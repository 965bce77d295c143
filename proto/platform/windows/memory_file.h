#pragma once

#include "proto/base/slice.h"
#include "proto/platform/handle.h"

/* A file that holds `bytes`, stays in memory if there is room, and goes with its last handle. */
int memory_file_make(struct slice bytes, struct handle *file);

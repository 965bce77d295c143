#pragma once

#include "proto/base/slice.h"
#include "proto/platform/handle.h"

/*
 * Makes a file that holds `bytes`. The file stays in memory if there is room, and is deleted when
 * its last handle is closed.
 */
int memory_file_make(struct slice bytes, struct handle *file);

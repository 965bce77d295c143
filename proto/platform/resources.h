/* Reports which resources this process may use, and reserves memory. */
#pragma once

#include "proto/base/slice.h"

/* Returns how many CPUs this process may use, by its affinity and any quota. This is at least 1. */
size_t cpus_available(void);

/* How many handles may be open, and how far that limit can be raised. */
struct handle_limit {
    uint64_t soft;
    uint64_t hard;
};

struct handle_limit resources_handle_limit(void);

/*
 * Returns whether this process has a limit on its memory, or on the size of the files that it
 * writes.
 */
bool resources_have_size_limit(void);

/*
 * Returns whether this process may be in a sandbox whose processes are all killed when the sandbox
 * ends, such as a PID namespace or a Windows job object.
 */
bool resources_may_end_with_sandbox(void);

/*
 * Returns zero-filled memory that lasts as long as the process, or null on failure. A page takes up
 * memory only once it is used.
 */
char *resources_reserve(size_t size);

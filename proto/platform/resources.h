/* What this process may use, and what others do use. */
#pragma once

#include "proto/base/slice.h"

/* The CPUs that this process may use, by its affinity and by any quota. At least 1. */
size_t cpus_available(void);

/* How many handles may be open, and how far that limit can be raised. */
struct handle_limit {
    uint64_t soft;
    uint64_t hard;
};

struct handle_limit resources_handle_limit(void);

/* Whether this process has a limit on its memory, or on the size of the files that it writes. */
bool resources_have_size_limit(void);

/* Whether this process may be in a sandbox whose end kills all that was started there. */
bool resources_may_end_with_sandbox(void);

/* Zero-filled memory that lasts as long as the process, and costs only once used; or null. */
char *resources_reserve(size_t size);

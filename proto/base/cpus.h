/* How many compiles the machine can run at once. */
#pragma once

#include <stddef.h>

/* The CPUs that this process may use, by its affinity and by its cgroups' quotas. At least 1. */
size_t cpus_available(void);

#include "proto/platform/resources.h"

/* A sandbox that kills its processes is a PID namespace, which only Linux has. */
bool resources_may_end_with_sandbox(void)
{
    return false;
}

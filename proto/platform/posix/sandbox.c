#include "proto/platform/resources.h"

/* Such a sandbox is a PID namespace, which only Linux has. */
bool resources_may_end_with_sandbox(void)
{
    return false;
}

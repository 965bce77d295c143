#include "proto/platform/resources.h"

/* The only such sandbox on a POSIX system is a PID namespace, which only Linux has. */
bool resources_may_end_with_sandbox(void)
{
    return false;
}

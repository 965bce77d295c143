#include "proto/platform/file.h"
#include "proto/platform/resources.h"

/* The kernel gives the initial PID namespace, outside any container, this inode number. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

bool resources_may_end_with_sandbox(void)
{
    return stamp_of_path("/proc/self/ns/pid").id.inode != INITIAL_PID_NAMESPACE;
}

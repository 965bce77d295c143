/* The nice value is the only part of scheduling that all POSIX systems share. */
#include "proto/platform/posix/scheduling.h"

#include "proto/base/mem.h"
#include "proto/platform/resources.h"

#include <sys/resource.h>
#include <unistd.h>

size_t cpus_available(void)
{
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return (size_t)MAX_OF(count, 1);
}

bool scheduling_is_idle(void)
{
    return false;
}

void scheduling_reset(void)
{
    setpriority(PRIO_PROCESS, 0, 0);
}

void scheduling_yield_to_short_work(void)
{
}

#include "proto/platform/resources.h"

#include "proto/base/mem.h"

#include <windows.h>

size_t cpus_available(void)
{
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    /*
     * An affinity mask covers only one group of 64 CPUs. The mask is therefore used only if it
     * excludes some CPU, and otherwise the CPUs of all groups are counted.
     */
    size_t count = allowed == present ? GetActiveProcessorCount(ALL_PROCESSOR_GROUPS) : 0;
    for (DWORD_PTR rest = allowed != present ? allowed : 0; rest != 0; rest &= rest - 1)
        count++;
    return MAX_OF(count, 1);
}

/*
 * A process may have 16 million handles, but libuv also takes one of the C runtime's 2048
 * descriptors for each.
 */
struct handle_limit resources_handle_limit(void)
{
    return (struct handle_limit){2048, 2048};
}

bool resources_have_size_limit(void)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    QueryInformationJobObject(NULL, JobObjectExtendedLimitInformation, &limits, sizeof limits,
                              NULL);
    return (limits.BasicLimitInformation.LimitFlags &
            (JOB_OBJECT_LIMIT_PROCESS_MEMORY | JOB_OBJECT_LIMIT_JOB_MEMORY)) != 0;
}

/*
 * Whoever owns this process's job object can end all the processes in it. That includes a daemon
 * that was not allowed to break away from the job.
 */
bool resources_may_end_with_sandbox(void)
{
    BOOL is_in_job = FALSE;
    return IsProcessInJob(GetCurrentProcess(), NULL, &is_in_job) && is_in_job;
}

char *resources_reserve(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

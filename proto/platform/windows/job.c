#include "proto/platform/windows/job.h"

/* Returns the name of a process's job, which lets others find the job from the id alone. */
static wchar_t *family_name(struct arena *arena, uint32_t id)
{
    return win32_wide(arena, arena_printf(arena, "shaderd-family-%u", id));
}

/*
 * The job's processes end when the job is closed, which also happens when this process dies. A
 * daemon may break away from the job.
 */
static void set_limits(HANDLE job, DWORD flags, size_t max_committed)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.JobMemoryLimit = max_committed};
    limits.BasicLimitInformation.LimitFlags = flags | JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                              JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                                              (max_committed > 0 ? JOB_OBJECT_LIMIT_JOB_MEMORY : 0);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

void job_limit_family(struct handle family, size_t max_committed)
{
    set_limits(win32_of(family), JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION, max_committed);
}

struct handle job_make_family(HANDLE process)
{
    struct arena arena = {0};
    const struct handle family =
        handle_of_win32(CreateJobObjectW(NULL, family_name(&arena, GetProcessId(process))));
    arena_close(&arena);
    job_limit_family(family, 0);
    AssignProcessToJobObject(win32_of(family), process);
    return family;
}

struct handle job_own_family(void)
{
    static struct handle family;
    if (!handle_is_open(family))
        family = job_make_family(GetCurrentProcess());
    return family;
}

struct handle job_open_family(uint32_t id)
{
    struct arena arena = {0};
    const struct handle family =
        handle_of_win32(OpenJobObjectW(JOB_OBJECT_QUERY, FALSE, family_name(&arena, id)));
    arena_close(&arena);
    return family;
}

/* The lock is needed because threads that use the C API may start compilers at the same time. */
struct handle job_of_children(void)
{
    static SRWLOCK lock = SRWLOCK_INIT;
    static HANDLE children;
    AcquireSRWLockExclusive(&lock);
    if (children == NULL) {
        children = CreateJobObjectW(NULL, NULL);
        set_limits(children, JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK, 0);
    }
    const struct handle job = handle_of_win32(children);
    ReleaseSRWLockExclusive(&lock);
    return job;
}

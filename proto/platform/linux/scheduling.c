/*
 * This file uses syscall(), because musl's sched_getscheduler() and sched_setscheduler() always
 * fail.
 */
#include "proto/platform/posix/scheduling.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"
#include "proto/platform/resources.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 1 << 16, SLICE_NS = 100000000, IO_OF_A_PROCESS = 1, IO_CLASS_NONE = 0 };

static struct slice read_or_empty(struct arena *arena, const char *path)
{
    struct slice text;
    return file_read(arena, path, MAX_FILE_SIZE, &text) == 0 ? text : SLICE("");
}

/* Returns a cgroup's quota in CPUs, or SIZE_MAX. cpu.max holds "QUOTA PERIOD" or "max PERIOD". */
static size_t quota_of(struct arena *arena, const char *group)
{
    char *end = NULL;
    const char *path = arena_printf(arena, "/sys/fs/cgroup%s/cpu.max", group);
    const uint64_t quota = strtoull(read_or_empty(arena, path).data, &end, 10);
    const uint64_t period = strtoull(end, NULL, 10);
    return quota > 0 && period > 0 ? (size_t)((quota + period - 1) / period) : SIZE_MAX;
}

size_t cpus_available(void)
{
    cpu_set_t allowed;
    size_t count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                       ? (size_t)CPU_COUNT(&allowed)
                       : (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    struct arena arena = {0};
    struct slice rest = read_or_empty(&arena, "/proc/self/cgroup");
    for (struct slice line; slice_split(&rest, '\n', &line);) {
        const char *group = text_after(arena_copy(&arena, line).data, "0::");
        for (; group != NULL && group[0] == '/'; group = path_folder(&arena, group)) {
            const size_t quota = quota_of(&arena, group);
            count = MIN_OF(count, quota);
            if (group[1] == '\0')
                break;
        }
    }
    arena_close(&arena);
    return count;
}

bool scheduling_is_idle(void)
{
    return syscall(SYS_sched_getscheduler, 0) == SCHED_IDLE;
}

void scheduling_reset(void)
{
    setpriority(PRIO_PROCESS, 0, 0);
    syscall(SYS_sched_setscheduler, 0, SCHED_OTHER, &(struct sched_param){0});
    syscall(SYS_ioprio_set, IO_OF_A_PROCESS, 0, IO_CLASS_NONE);
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
}

/*
 * Asks for long time slices, so that serving a cache hit need not wait for a compile's slice to
 * end. Since Linux 6.12, a process that wakes can preempt one that has asked for longer slices. A
 * higher nice value would allow that too, but a C++ build running at the same time would then
 * starve the shader compiles.
 */
void scheduling_yield_to_short_work(void)
{
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {sizeof attributes, SCHED_BATCH, .nice = getpriority(PRIO_PROCESS, 0),
                    .runtime_ns = SLICE_NS};
    if (syscall(SYS_sched_getscheduler, 0) == SCHED_OTHER)
        syscall(SYS_sched_setattr, 0, &attributes, 0);
}

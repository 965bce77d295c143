#include "proto/platform/resources.h"

#include "proto/base/mem.h"
#include "proto/base/path.h"
#include "proto/platform/file.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 1 << 16, HUGE_PAGE = 2 << 20 };

/* The kernel gives the machine's own PID namespace this inode number. */
#define INITIAL_PID_NAMESPACE 0xEFFFFFFCU

static struct slice read_or_empty(struct arena *arena, const char *path)
{
    struct slice text;
    return file_read(arena, path, MAX_FILE_SIZE, &text) == 0 ? text : SLICE("");
}

/* cpu.max holds "QUOTA PERIOD", or "max PERIOD". */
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

struct handle_limit resources_handle_limit(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    return (struct handle_limit){limit.rlim_cur, limit.rlim_max};
}

bool resources_have_size_limit(void)
{
    struct rlimit limit;
    return (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_DATA, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) ||
           (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY);
}

bool resources_may_end_with_sandbox(void)
{
    return stamp_of_path("/proc/self/ns/pid").id.inode != INITIAL_PID_NAMESPACE;
}

char *resources_reserve(size_t size)
{
    char *mapped = mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    char *start = mapped + -(uintptr_t)mapped % HUGE_PAGE;
    madvise(start, size, MADV_HUGEPAGE);
    return start;
}

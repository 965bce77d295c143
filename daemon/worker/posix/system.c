#include "daemon/worker/system.h"

#include "proto/base/mem.h"
#include "proto/limits.h"
#include "proto/platform/posix/descriptor.h"

#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SLICE_NS = 100000000 };

/*
 * A hit must not wait for a compile's time slice to end. Since Linux 6.12, a process that wakes can
 * take the CPU from one that has asked for longer slices. A higher nice value would do that too,
 * but would starve the shaders beside a C++ build.
 */
static void yield_to_short_work(void)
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

struct handle system_init_worker(void)
{
    /* A compile that hangs must not outlive a daemon that was killed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Ctrl-C only drains a daemon in the foreground. (A new session would be scheduled apart.) */
    setpgid(0, 0);

    /* glslang recurses on the depth of an expression. The main stack grows up to this limit. */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < LIMIT_WORKER_STACK_SIZE) {
        stack.rlim_cur = MIN_OF((rlim_t)LIMIT_WORKER_STACK_SIZE, stack.rlim_max);
        setrlimit(RLIMIT_STACK, &stack);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    yield_to_short_work();

    const struct handle replies = handle_of_descriptor(dup(STDOUT_FILENO));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return replies;
}

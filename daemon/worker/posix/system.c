#include "daemon/worker/system.h"

#include "proto/base/mem.h"
#include "proto/limits.h"
#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/lifetime.h"
#include "proto/platform/posix/scheduling.h"

#include <locale.h>
#include <sys/resource.h>
#include <unistd.h>

struct handle system_init_worker(void)
{
    /* A compile that hangs must not outlive a daemon that was killed. */
    lifetime_end_with_parent();
    /*
     * Leave the daemon's process group, so that Ctrl-C on a daemon in the foreground does not kill
     * the workers, and the daemon can finish its work. setsid() is not used, because the system
     * would schedule a new session separately.
     */
    setpgid(0, 0);

    /*
     * Raise the stack limit, because glslang recurses as deeply as an expression is nested. The
     * main thread's stack can grow to a limit that is raised while the process runs.
     */
    struct rlimit stack;
    if (getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < LIMIT_WORKER_STACK_SIZE) {
        stack.rlim_cur = MIN_OF((rlim_t)LIMIT_WORKER_STACK_SIZE, stack.rlim_max);
        setrlimit(RLIMIT_STACK, &stack);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    scheduling_yield_to_short_work();

    const struct handle replies = handle_of_descriptor(dup(STDOUT_FILENO));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return replies;
}

void system_keep_utf8_locale(void)
{
    static volatile locale_t kept;
    if (kept == (locale_t)0)
        kept = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

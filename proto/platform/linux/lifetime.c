#include "proto/platform/posix/lifetime.h"

#include "proto/platform/posix/descriptor.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/*
 * Linux sends the parent-death signal when the thread that started the child ends. Only the main
 * thread lasts as long as the process, so a child of any other thread needs a guard.
 */
pid_t lifetime_parent(void)
{
    const pid_t process = getpid();
    return syscall(SYS_gettid) == process ? process : 0;
}

bool lifetime_prepare_child(pid_t parent)
{
    if (parent == 0)
        return true;
    lifetime_end_with_parent();
    /*
     * The parent may have ended before the signal was set up. getppid() returns 0 for a parent
     * outside the child's PID namespace.
     */
    const pid_t current = getppid();
    return current == parent || current == 0;
}

struct handle lifetime_open_exit(pid_t child)
{
    return handle_of_descriptor((int)syscall(SYS_pidfd_open, child, 0));
}

void lifetime_end_with_parent(void)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

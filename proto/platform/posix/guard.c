#include "proto/platform/posix/guard.h"

#include "proto/platform/posix/descriptor.h"
#include "proto/platform/posix/utility.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Each retry of a failed start sends another process id, so the guard kills only the last one. */
static const char *const shell[] = {"/bin/sh", "-c",
                                    "while read -r line; do id=$line; done; kill -KILL $id", NULL};

void guard_start(struct process *child)
{
    struct handle ends[2];
    if (descriptor_new_pipe(ends) == 0 && descriptor_lift(&ends[0]) == 0 &&
        descriptor_lift(&ends[1]) == 0)
        child->guard.id = (uint32_t)utility_start(shell, ends[0], (struct handle){0});
    child->guard.pipe = ends[1];
    handle_close(&ends[0]);
}

void guard_report(const struct process *child)
{
    if (child->guard.id == 0)
        return;
    char line[sizeof "4294967295\n"];
    snprintf(line, sizeof line, "%u\n", (unsigned)getpid());
    handle_write(child->guard.pipe, slice_of(line));
}

void guard_stop(struct process *child)
{
    const pid_t guard = (pid_t)child->guard.id;
    if (guard != 0 && kill(guard, SIGKILL) == 0)
        utility_reap(guard);
    handle_close(&child->guard.pipe);
}

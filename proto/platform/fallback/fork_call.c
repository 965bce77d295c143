/* Only Linux has fork servers. On other systems, no call to one ever starts. */
#include "proto/platform/fork_call.h"

bool fork_call_start(struct fork_call *call, const char *address, const struct process_spec *spec)
{
    (void)call, (void)address, (void)spec;
    return false;
}

bool fork_call_poll(struct fork_call *call)
{
    (void)call;
    return true;
}

bool fork_call_finish(struct fork_call *call, struct arena *arena, struct process_end *end)
{
    (void)call, (void)arena, (void)end;
    return false;
}

bool fork_call_was_killed(uint32_t crash)
{
    (void)crash;
    return false;
}

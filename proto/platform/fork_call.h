/*
 * A compiler that a fork server runs for this process, as process_start() would have. The server
 * is in daemon/fork_server/. No function here waits.
 */
#pragma once

#include "proto/platform/process.h"

struct fork_call {
    struct handle connection; /* ready when fork_call_poll() has news */
    struct handle output;
    struct handle errors;
    uint32_t process_id; /* 0 until the compiler has started */
    enum { FORK_CALL_OPEN, FORK_CALL_ENDED, FORK_CALL_LOST } state;
    struct process_end end; /* once it has ended, without what it printed */
};

/*
 * `address` is what the daemon gave for the server. Returns false if the server cannot be reached,
 * or if this process has limits that the compiler would escape there.
 */
bool fork_call_start(struct fork_call *call, const char *address, const struct process_spec *spec);

/* Whether the compiler has ended, or the server has refused the call or has gone. */
bool fork_call_poll(struct fork_call *call);

/* Kills the compiler if it still runs, and releases the struct. Sets `end` only if it had ended. */
bool fork_call_finish(struct fork_call *call, struct arena *arena, struct process_end *end);

/* Whether that `crash` of a process_end is something that another process did to it. */
bool fork_call_was_killed(uint32_t crash);

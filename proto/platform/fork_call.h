/*
 * Asks a fork server to run a compiler for this process, as process_start() would have run it. The
 * server is in daemon/fork_server/. No function here waits.
 */
#pragma once

#include "proto/platform/process.h"

struct fork_call {
    struct handle connection; /* becomes readable when fork_call_poll() has news */
    struct handle output;
    struct handle errors;
    uint32_t process_id; /* 0 until the compiler has started */
    enum { FORK_CALL_OPEN, FORK_CALL_ENDED, FORK_CALL_LOST } state;
    /* Set once the compiler has ended, except for its `output` and `errors`. */
    struct process_end end;
};

/*
 * Sends the command to the server. `address` is the one in the daemon's struct fork_offer. Returns
 * false if the server cannot be reached, or if this process has a limit on memory, file size or CPU
 * time, which a child of the server would not inherit.
 */
bool fork_call_start(struct fork_call *call, const char *address, const struct process_spec *spec);

/* Returns whether the compiler has ended, or the server has refused the call or has gone. */
bool fork_call_poll(struct fork_call *call);

/*
 * Kills the compiler if it still runs, and releases the struct. If the compiler had ended by
 * itself, sets `end` and returns true.
 */
bool fork_call_finish(struct fork_call *call, struct arena *arena, struct process_end *end);

/*
 * Returns whether `crash`, from a struct process_end, is a signal that normally comes from another
 * process, such as SIGKILL or SIGTERM.
 */
bool fork_call_was_killed(uint32_t crash);

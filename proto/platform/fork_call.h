/*
 * Asks a fork server to run a compiler for this process, as process_start() would have run it. The
 * server is in daemon/fork_server/. No function here waits.
 */
#pragma once

#include "proto/platform/process.h"

struct fork_call {
    struct handle connection; /* ready when fork_call_poll() has something to report */
    struct handle output;
    struct handle errors;
    uint32_t process_id; /* 0 until the compiler has started */
    enum { FORK_CALL_OPEN, FORK_CALL_ENDED, FORK_CALL_LOST } state;
    struct process_end end; /* set once the compiler has ended, without what it printed */
};

/*
 * Sends the command to the server. `address` is what the daemon gave for the server. Returns false
 * if the server cannot be reached, or if this process has limits that the compiler would escape
 * there.
 */
bool fork_call_start(struct fork_call *call, const char *address, const struct process_spec *spec);

/* Returns whether the compiler has ended, or the server has refused the call or has gone. */
bool fork_call_poll(struct fork_call *call);

/*
 * Kills the compiler if it still runs, and releases the struct. If the compiler had ended by
 * itself, sets `end` and returns true.
 */
bool fork_call_finish(struct fork_call *call, struct arena *arena, struct process_end *end);

/* Returns whether `crash`, from a struct process_end, is a signal that another process sent. */
bool fork_call_was_killed(uint32_t crash);

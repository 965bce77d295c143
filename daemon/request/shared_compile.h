/*
 * Compiles a miss once, however many identical requests come meanwhile. The request that starts the
 * compile is its owner, and later ones join it. All of them are its waiters. A waiter for which the
 * result is not right, say because it shows the owner's paths, is told to try again.
 */
#pragma once

#include "daemon/request/keyed_request.h"

struct shared_compile;

/* The answer to one request. */
struct completion {
    struct reply reply; /* its origin is the waiter's own */
    bool has_skipped_optimizer;
};

/* A request that waits for a compile. Embed it in a struct of your own. */
struct compile_waiter {
    struct keyed_request *keyed;
    struct executor *client_executor; /* runs the compile if no worker can */
    /* Its client has been told to run the compiler. */
    void (*on_client_run)(struct compile_waiter *waiter);
    /* It no longer waits. With null `completion`, there is no result for it: try again. */
    void (*on_completed)(struct compile_waiter *waiter, const struct completion *completion);
    bool can_start_over; /* it would rather try again than take a changed toolchain's result */

    /* Set here. */
    struct shared_compile *shared; /* null unless it is waiting */
    bool is_equivalent; /* it waits for an equivalent request's compile, not an identical one */
    struct list link;
};

/* Joins an identical compile, if one is queued or running. */
bool shared_compile_join(struct compile_waiter *waiter);

/*
 * Waits for the compile of an equivalent request, if one is queued or running. The waiter is always
 * told to try again, and deduplication then finds the result if it can be shared.
 */
bool shared_compile_await_equivalent(struct compile_waiter *waiter);

/* Starts a compile. on_client_run may be called within this call; on_completed never is. */
void shared_compile_start(struct compile_waiter *waiter);

/*
 * The waiter's client has been stopped, or runs again. If that client is to run the compiler, the
 * job is suspended, and those who joined are told to try again.
 */
void shared_compile_set_suspended(struct compile_waiter *waiter, bool is_suspended);

enum leave_reason {
    LEAVE_CANCELLED, /* if nobody else waits, stop the compile */
    LEAVE_ANSWERED,  /* let a compile that has started end: its worker is worth keeping */
};

/* Stops waiting, if it still is. If its client was to run the compiler, the others try again. */
void shared_compile_leave(struct compile_waiter *waiter, enum leave_reason leave_reason);

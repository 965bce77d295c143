/* One compile in flight, and the requests that wait for it. Identical requests share one. */
#pragma once

#include "daemon/request/keyed_request.h"

struct shared_compile;

struct completion {
    struct reply reply; /* its origin is the waiter's own */
    bool has_skipped_optimizer;
};

/* A request that waits. Embed it in a struct of your own, and set the first four members. */
struct compile_waiter {
    struct keyed_request *keyed;
    /* Its client is to run the compiler, and answer through shared_compile_ran(). */
    void (*on_run)(struct compile_waiter *waiter);
    /* It has left the flight. With null `completion` the flight was no use to it: try again. */
    void (*on_completed)(struct compile_waiter *waiter, const struct completion *completion);
    bool can_start_over; /* it would rather try again than take a changed toolchain's result */
    struct shared_compile *shared; /* null unless it is on one */
    struct list link;
};

/* Joins an identical compile, if there is one in flight. */
bool shared_compile_join(struct compile_waiter *waiter);

/* Starts a compile. on_run may be called within this call; on_completed never is. */
void shared_compile_start(struct compile_waiter *waiter);

/* Ignored unless the waiter's client was told to run the compiler. */
void shared_compile_ran(struct compile_waiter *waiter, const struct result *result);

/* Its client has stopped, or runs again. Nobody else waits for a compiler that it is to run. */
void shared_compile_set_suspended(struct compile_waiter *waiter, bool is_suspended);

enum leave_reason {
    LEAVE_CANCELLED, /* if nobody else waits, stop the compile */
    LEAVE_ANSWERED,  /* let a compile that has started end: its worker is worth keeping */
};

/* Does nothing to a waiter that is on no flight. */
void shared_compile_leave(struct compile_waiter *waiter, enum leave_reason leave_reason);

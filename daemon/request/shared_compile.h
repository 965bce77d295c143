/*
 * A shared compile compiles a miss once, however many identical requests arrive meanwhile. The
 * request that starts the compile is its owner, and later requests join the compile. The owner and
 * those that join are its waiters. If the result is not correct for a waiter, for example because
 * the result contains the owner's paths, that waiter is told to try again.
 */
#pragma once

#include "daemon/request/keyed_request.h"

struct shared_compile;

/* The answer to one request. */
struct completion {
    struct reply reply; /* `origin` is set for each waiter separately */
    bool has_skipped_optimizer;
};

/* A request that waits for a compile. Embed it in a struct of your own. */
struct compile_waiter {
    struct keyed_request *keyed;
    struct executor *client_executor; /* runs the compile if no worker can */
    /* Called when the waiter's client has been told to run the compiler. */
    void (*on_client_run)(struct compile_waiter *waiter);
    /*
     * Called when the wait is over. If `completion` is null, there is no result for this waiter,
     * which should try again.
     */
    void (*on_completed)(struct compile_waiter *waiter, const struct completion *completion);
    bool can_start_over; /* the waiter tries again if the toolchain changes during the compile */

    /* The following members are set by shared_compile.c. */
    struct shared_compile *shared; /* null unless the request is waiting */
    bool is_equivalent; /* the awaited compile is for an equivalent request, not an identical one */
    struct list link;
};

/* Joins an identical compile that is queued or running. Returns false if there is none to join. */
bool shared_compile_join(struct compile_waiter *waiter);

/*
 * Waits for the compile of an equivalent request. Returns false if none is queued or running. When
 * that compile ends, on_completed is always called with null. The waiter then tries again, and
 * deduplication finds the result if it can be shared.
 */
bool shared_compile_await_equivalent(struct compile_waiter *waiter);

/* Starts a compile. on_client_run may be called within this call; on_completed never is. */
void shared_compile_start(struct compile_waiter *waiter);

/*
 * Reports that the waiter's client has been stopped or has resumed. If a stopped client has to run
 * the compiler, the job is suspended, and the other waiters are told to try again.
 */
void shared_compile_set_suspended(struct compile_waiter *waiter, bool is_suspended);

enum leave_reason {
    LEAVE_CANCELLED, /* stop the compile if it has no other waiter */
    /*
     * The request was answered elsewhere. A running compile is left to finish, because cancelling
     * it would kill its worker.
     */
    LEAVE_ANSWERED,
};

/*
 * Removes the waiter from its compile, if it is waiting. If the waiter's client was to run the
 * compiler, the other waiters are told to try again.
 */
void shared_compile_leave(struct compile_waiter *waiter, enum leave_reason leave_reason);

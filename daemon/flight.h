/* One compile in flight, and the requests that wait for it. Identical requests share one. */
#pragma once

#include "daemon/order.h"

struct flight;

struct landing {
    struct reply reply; /* its origin is the passenger's own */
    bool has_skipped_optimizer;
};

/* A request that waits. Embed it in a struct of your own, and set the first four members. */
struct passenger {
    struct order *order;
    /* Its client is to run the compiler, and answer through flight_ran(). */
    void (*on_run)(struct passenger *passenger);
    /* It has left the flight. With null `landing` the flight was no use to it: try again. */
    void (*on_landed)(struct passenger *passenger, const struct landing *landing);
    bool can_start_over;   /* it would rather try again than take a changed toolchain's result */
    struct flight *flight; /* null unless it is on one */
    struct list link;
};

/* Joins an identical compile, if there is one in flight. */
bool flight_join(struct passenger *passenger);

/* Starts a compile. on_run may be called within this call; on_landed never is. */
void flight_start(struct passenger *passenger);

/* Ignored unless the passenger's client was told to run the compiler. */
void flight_ran(struct passenger *passenger, const struct result *result);

/* Its client has stopped, or runs again. Nobody else waits for a compiler that it is to run. */
void flight_set_suspended(struct passenger *passenger, bool is_suspended);

enum departure {
    DEPART_FOR_GOOD, /* if nobody else waits, stop the compile */
    DEPART_ANSWERED, /* let a compile that has started end: its worker is worth keeping */
};

/* Does nothing to a passenger that is on no flight. */
void flight_leave(struct passenger *passenger, enum departure departure);

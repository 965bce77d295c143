/* What the daemon and a client say about a fork server, in MESSAGE_RUN and MESSAGE_RAN. */
#pragma once

#include <stdbool.h>

/* A fork server in which the client may run its compiler. */
struct fork_offer {
    const char *address; /* null if no server is offered */
    /*
     * The client must run the compiler both plainly and in the server, compare the two results, and
     * use the plain one.
     */
    bool needs_check;
    bool is_ready; /* the server has passed such a comparison, so it has finished starting */
};

/* What happened when the client was offered a fork server. */
enum fork_outcome {
    FORK_UNUSED,
    FORK_LATE,      /* the server did not answer in time */
    FORK_SERVED,    /* the result is the server's */
    FORK_CONFIRMED, /* the server made the same module as a plain run */
    /* The server's run differed from a plain run, in its status, its messages or its files. */
    FORK_OTHER_STATUS,
    FORK_OTHER_MESSAGES,
    FORK_OTHER_FILES,
    FORK_OUTCOME_COUNT,
};

static inline bool fork_outcome_is_difference(enum fork_outcome outcome)
{
    return outcome >= FORK_OTHER_STATUS;
}

/* What the daemon and a client tell each other about a fork server, in RUN and in RAN. */
#pragma once

#include <stdbool.h>

/* A fork server in which the client may run its compiler. */
struct fork_offer {
    const char *address; /* null if there is none */
    bool needs_check;    /* the client must use a plain run's result, and compare the server's */
    bool is_ready;       /* the server has passed a check, so it has finished starting */
};

/* What came of an offer. */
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

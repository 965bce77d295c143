/*
 * A route is where a client sends its requests. When one kind of route fails, the client silently
 * tries the next:
 *
 *   the shared daemon -> a private daemon, which keeps nothing -> the real compiler, directly
 */
#pragma once

#include "client/exec/daemon_connection.h"
#include "client/exec/setups.h"
#include "client/exec/task.h"

enum route_kind { ROUTE_SHARED, ROUTE_PRIVATE, ROUTE_DIRECT };

struct route {
    const struct setup *setup;
    struct setups *setups; /* must be set if a task may use another compiler than `setup` does */
    enum route_kind kind;
    struct daemon_connection connection;
    unsigned losses;     /* how often the connection was lost since the last reply */
    unsigned deaths;     /* how many of those losses were of a daemon that this client started */
    bool awaits_storing; /* the daemon has results to store that this client asked for */
    bool lacks_process;  /* a compiler could not be started */
    char problem[512];   /* why the previous route was given up */
    struct table sent;   /* of uint32_t: the daemon's id for each content, by its address */
    struct arena sent_arena;
    size_t sent_size;
};

/* Initializes the route, which connects only once there is something to send. */
void route_init(struct route *route, const struct setup *setup);
void route_close(struct route *route);

/* Makes sure that the connection is open, unless the route is direct. */
void route_open(struct route *route);

/*
 * Closes a failed connection. If the daemon has gone rather than hung, the same route is tried
 * again a few times.
 */
void route_fail(struct route *route, enum connection_status status, const char *problem);

/* Queues the task's request, with those of its files that the daemon does not have. */
void route_send(struct route *route, const struct task *task);

/*
 * Waits for the daemon to store its results, if the daemon might be killed when this client ends.
 */
void route_commit(struct route *route);

/* Forgets the files that were sent. Call this function before those files are freed. */
void route_forget(struct route *route);

/*
 * Asks the shared daemon to count a program that runs untouched. This function waits for no answer,
 * and cannot fail.
 */
void route_count_untouched(const struct setup *setup, const char *reason);

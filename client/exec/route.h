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
    /* Must be set if a task may use a compiler other than the one in `setup`. */
    struct setups *setups;
    enum route_kind kind;
    struct daemon_connection connection;
    unsigned losses; /* how often the connection was lost since the last reply */
    unsigned deaths; /* how many of those losses were of a daemon that this client started */
    /* The daemon may not have committed all of this client's results to the cache yet. */
    bool awaits_storing;
    bool lacks_process; /* a compiler could not be started */
    char problem[512];  /* why the previous route was given up */
    /* Maps the address of each `struct content` that was sent to its uint32_t id in the daemon. */
    struct table sent;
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
 * Waits until the daemon has stored this client's results. It waits only if the client may be in a
 * sandbox, whose end would kill the daemon.
 */
void route_commit(struct route *route);

/* Forgets the files that were sent. Call this function before those files are freed. */
void route_forget(struct route *route);

/*
 * Tells the shared daemon, for its statistics, that a program runs directly and unchecked. This
 * function waits for no answer, and cannot fail.
 */
void route_count_untouched(const struct setup *setup, const char *reason);

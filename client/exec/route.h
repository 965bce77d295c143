/*
 * The way that a client's requests go. Each is tried when the one before it fails, silently:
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
    struct setups *setups; /* set it if the tasks may be of other compilers than the setup's */
    enum route_kind kind;
    struct daemon_connection connection;
    unsigned losses;     /* how often the connection was lost since the last reply */
    unsigned deaths;     /* those losses in which this client had started the daemon */
    bool awaits_storing; /* the daemon has results to store that this client asked for */
    bool lacks_process;  /* a compiler could not be started */
    char problem[512];   /* why the previous route was given up */
    struct table sent;   /* of uint32_t: the daemon's id for each content, by its address */
    struct arena sent_arena;
    size_t sent_size;
};

/* It connects only once there is something to send. */
void route_init(struct route *route, const struct setup *setup);
void route_close(struct route *route);

/* Makes sure that the connection is open, unless the route is direct. */
void route_open(struct route *route);

/* Closes a failed connection. A daemon that has gone, and not hung, is tried again a few times. */
void route_fail(struct route *route, enum connection_status status, const char *problem);

/* Queues the task's request, with those of its files that the daemon does not have. */
void route_send(struct route *route, const struct task *task);

/* Waits for the daemon to store what it has, where it might be killed when this client ends. */
void route_commit(struct route *route);

/* The files that were sent are about to be freed. */
void route_forget(struct route *route);

/* Has the shared daemon count a program that runs untouched. Waits for no answer, and cannot fail.
 */
void route_count_untouched(const struct setup *setup, const char *reason);

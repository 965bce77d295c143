/*
 * Chooses the route that a batch uses. When the shared daemon fails a single task, that task is set
 * aside, and the other tasks stay with the shared daemon so that their results are cached. Once no
 * task awaits a reply, the tasks that were set aside go to a spare route, which starts with a
 * private daemon. Then the batch returns to the caller's route.
 */
#pragma once

#include "client/exec/route.h"

struct failover {
    struct route *route; /* the route in use: `callers_route` or `spare` */
    struct route *callers_route;
    struct route spare;
    size_t aside_count;
    unsigned faults_in_a_row;
};

/* Borrows the route. The struct must not be moved afterwards. */
void failover_init(struct failover *failover, struct route *route);
void failover_close(struct failover *failover);

enum fault_response {
    FAULT_SET_TASK_ASIDE,
    FAULT_GIVE_UP_ROUTE, /* the daemon itself is failing, so move all tasks to the next route */
};

/* Reports that the daemon could not serve a task, and returns what the batch must do. */
enum fault_response failover_take_fault(struct failover *failover);

/* Reports that the daemon has served a task. */
void failover_take_reply(struct failover *failover);

/*
 * Moves to the spare route if tasks were set aside, and otherwise back to the caller's route.
 * Returns whether there are such tasks, which the batch must now send again. Call this function
 * only while no task awaits a reply or waits to be sent.
 */
bool failover_switch(struct failover *failover);

/* Returns false while the spare route is in use, since new tasks belong on the caller's route. */
bool failover_takes_new_tasks(const struct failover *failover);

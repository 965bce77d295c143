#include "client/exec/failover.h"

enum { MAX_FAULTS_IN_A_ROW = 3 };

void failover_init(struct failover *failover, struct route *route)
{
    *failover = (struct failover){.route = route, .callers_route = route};
    route_init(&failover->spare, route->setup);
    failover->spare.kind = ROUTE_PRIVATE;
}

void failover_close(struct failover *failover)
{
    route_close(&failover->spare);
}

enum fault_response failover_take_fault(struct failover *failover)
{
    if (failover->route->kind != ROUTE_SHARED || ++failover->faults_in_a_row >= MAX_FAULTS_IN_A_ROW)
        return FAULT_GIVE_UP_ROUTE;
    failover->aside_count++;
    return FAULT_SET_TASK_ASIDE;
}

void failover_take_reply(struct failover *failover)
{
    if (failover->route->kind == ROUTE_SHARED)
        failover->faults_in_a_row = 0;
}

bool failover_switch(struct failover *failover)
{
    const bool has_tasks_aside = failover->aside_count > 0;
    failover->aside_count = 0;
    if (!has_tasks_aside)
        failover->route = failover->callers_route;
    else if (failover->route->kind == ROUTE_SHARED)
        failover->route = &failover->spare;
    return has_tasks_aside;
}

bool failover_takes_new_tasks(const struct failover *failover)
{
    return failover->route == failover->callers_route;
}

/* Watches a queue for the team server's metrics. It only reads the roster and the totals. */
#pragma once

#include "daemon/queue/roster.h"
#include "daemon/queue/totals.h"
#include "proto/message.h"

struct monitor {
    struct session session;
    struct redis_login login;
    struct roster roster;
    struct totals totals;
};

/*
 * Borrows the config's strings. If the config names no queue, the monitor stays idle and prints
 * nothing.
 */
void monitor_init(struct monitor *monitor, uv_loop_t *loop, const struct queue_config *config);

/* Closes the monitor. Free the struct only after the loop has ended. */
void monitor_close(struct monitor *monitor);

void monitor_put_prometheus(struct buf *out, const struct monitor *monitor);

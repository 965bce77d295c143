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

/* Borrows the config's texts. If it names no queue, the monitor does and prints nothing. */
void monitor_init(struct monitor *monitor, uv_loop_t *loop, const struct queue_config *config);

/* Free the struct once the loop has ended. */
void monitor_close(struct monitor *monitor);

void monitor_put_prometheus(struct buf *out, const struct monitor *monitor);

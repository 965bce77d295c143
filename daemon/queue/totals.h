/*
 * Counts what became of jobs. Each client keeps its own totals, and adds them to the team's totals,
 * which are a Redis hash (QUEUE_TOTALS_KEY).
 */
#pragma once

#include "daemon/queue/session.h"

enum total {
    TOTAL_SENT,
    TOTAL_DONE,
    TOTAL_TAKEN_BACK,
    TOTAL_CHECKED,
    TOTAL_MISMATCHES,
    TOTAL_COUNT,
};

struct totals {
    uint64_t values[TOTAL_COUNT];
};

/* Returns the counter's field name, which is the same in the Redis hash and in reports. */
const char *total_name(enum total total);

/*
 * Adds the difference between `totals` and `published` to the team's totals in Redis, and sets
 * `published` to `totals`.
 */
void totals_publish(struct session *session, const struct totals *totals, struct totals *published);

/* Asks Redis for the team's totals. `on_reply` must pass its reply to totals_from(). */
void totals_ask(struct session *session, session_reply_fn *on_reply);
struct totals totals_from(const redisReply *reply);

/* Counts of what became of jobs. Each client keeps its own, and adds them to a hash in Redis. */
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

/* Its field in the hash, and in reports. */
const char *total_name(enum total total);

/* Adds to the hash what `totals` has gained over `published`, and makes the two equal. */
void totals_publish(struct session *session, const struct totals *totals, struct totals *published);

/* Asks for the hash. `on_reply` passes its reply to totals_from(). */
void totals_ask(struct session *session, session_reply_fn *on_reply);
struct totals totals_from(const redisReply *reply);

#include "daemon/queue/totals.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/replies.h"

static const char *const names[TOTAL_COUNT] = {
    [TOTAL_SENT] = "sent",
    [TOTAL_DONE] = "done",
    [TOTAL_TAKEN_BACK] = "taken_back",
    [TOTAL_CHECKED] = "checked",
    [TOTAL_MISMATCHES] = "mismatches",
};

const char *total_name(enum total total)
{
    return names[total];
}

void totals_publish(struct session *session, const struct totals *totals, struct totals *published)
{
    if (slice_equal(SLICE_OVER(*totals), SLICE_OVER(*published)))
        return;
    struct session_connection *commands = &session->commands;
    session_send(commands, NULL, 0, "MULTI");
    for (enum total total = TOTAL_SENT; total < TOTAL_COUNT; total++)
        session_send(commands, NULL, 0, "HINCRBY " QUEUE_TOTALS_KEY " %s %llu", names[total],
                     (unsigned long long)(totals->values[total] - published->values[total]));
    session_send(commands, NULL, 0, "PEXPIRE " QUEUE_TOTALS_KEY " %d", QUEUE_TOTALS_LIFE_MS);
    session_send(commands, NULL, 0, "EXEC");
    *published = *totals;
}

void totals_ask(struct session *session, session_reply_fn *on_reply)
{
    struct arena arena = {0};
    struct strings words = {0};
    VEC_PUSH(&arena, &words, "HMGET");
    VEC_PUSH(&arena, &words, QUEUE_TOTALS_KEY);
    for (enum total total = TOTAL_SENT; total < TOTAL_COUNT; total++)
        VEC_PUSH(&arena, &words, names[total]);
    session_send_words(&session->commands, on_reply, 0, &words);
    arena_close(&arena);
}

struct totals totals_from(const redisReply *reply)
{
    struct totals totals;
    for (enum total total = TOTAL_SENT; total < TOTAL_COUNT; total++)
        totals.values[total] = reply_number(reply_at(reply, total));
    return totals;
}

/*
 * The roster lists the helpers that are alive. A helper has one member in the sorted set for each
 * of its toolchains:
 *
 *   member ::= text(helper) number(slots) text(toolchain's identity) text(toolchain's name)
 *
 * Each score is the Redis server's time of the helper's last heartbeat, so the machines' clocks
 * need not agree.
 */
#pragma once

#include "daemon/queue/session.h"

struct roster_member {
    const char *helper;
    size_t slots;
    const char *toolchain;
    const char *toolchain_name;
};

/* A local copy of the roster, as last read from Redis. A zero-filled struct is empty. */
struct roster {
    VEC(struct roster_member) members; /* sorted by helper */
    struct arena arena;
};

struct slice roster_member_encode(struct arena *arena, const struct roster_member *member);

/*
 * Decodes a member, whose strings then point into `bytes`. Returns false if the member is
 * malformed.
 */
bool roster_member_decode(struct slice bytes, struct roster_member *member);

/*
 * Asks for the members that are alive at `now_ms`. `on_reply` must pass its reply to roster_take().
 */
void roster_ask(struct session *session, uint64_t now_ms, session_reply_fn *on_reply);
void roster_take(struct roster *roster, const redisReply *reply);

/* Frees the members, and leaves an empty roster. */
void roster_close(struct roster *roster);

#include "daemon/queue/roster.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/messages.h"
#include "daemon/queue/replies.h"
#include "proto/program/settings.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_MEMBERS = 4096 };

struct slice roster_member_encode(struct arena *arena, const struct roster_member *member)
{
    struct buf out = {0};
    wire_put_text(&out, member->helper);
    wire_put_number(&out, member->slots);
    wire_put_text(&out, member->toolchain);
    wire_put_text(&out, member->toolchain_name);
    return arena_take(arena, &out);
}

bool roster_member_decode(struct slice bytes, struct roster_member *member)
{
    struct wire_reader reader = {.rest = bytes};
    member->helper = wire_get_text(&reader);
    member->slots = (size_t)wire_get_number(&reader, SETTINGS_MAX_JOBS);
    member->toolchain = wire_get_text(&reader);
    member->toolchain_name = wire_get_text(&reader);
    return wire_finished(&reader) && queue_name_is_sound(member->helper) &&
           queue_name_is_sound(member->toolchain) && queue_name_is_sound(member->toolchain_name);
}

void roster_ask(struct session *session, uint64_t now_ms, session_reply_fn *on_reply)
{
    session_send(&session->commands, on_reply, 0,
                 "ZRANGEBYSCORE " QUEUE_HELPERS_KEY " %lld +inf LIMIT 0 %d",
                 (long long)now_ms - QUEUE_SILENCE_MS, MAX_MEMBERS);
}

static int compare_members(const void *a, const void *b)
{
    const struct roster_member *left = a;
    const struct roster_member *right = b;
    const int order = strcmp(left->helper, right->helper);
    return order != 0 ? order : strcmp(left->toolchain, right->toolchain);
}

void roster_take(struct roster *roster, const redisReply *reply)
{
    roster_close(roster);
    for (size_t i = 0; i < reply_count(reply); i++) {
        struct roster_member member;
        if (roster_member_decode(arena_copy(&roster->arena, reply_bytes(reply_at(reply, i))),
                                 &member))
            VEC_PUSH(&roster->arena, &roster->members, member);
    }
    if (roster->members.count > 0)
        qsort(roster->members.items, roster->members.count, sizeof(struct roster_member),
              compare_members);
}

void roster_close(struct roster *roster)
{
    arena_close(&roster->arena);
    *roster = (struct roster){0};
}

/*
 * A pipelined conversation with Redis, on the loop. It has two connections, since a read that
 * blocks would hold up the commands behind it. They are made on a thread, fail together, and are
 * made again for as long as the session is wanted.
 *
 * Commands leave together at the end of the loop's turn. No callback runs within a call made here.
 */
#pragma once

#include "cache/remote/redis_connect.h"
#include "proto/platform/backoff.h"

#include <uv.h>

struct session;

/* The reply lasts for the call, and may be an error. `tag` is the one given with the command. */
typedef void session_reply_fn(struct session *session, const redisReply *reply, uint64_t tag);

struct session_handlers {
    /* Commands may be sent from now until on_down. */
    void (*on_up)(struct session *session);
    /* Every QUEUE_BEAT_MS while it is wanted, whether or not it is up. */
    void (*on_beat)(struct session *session);
    /* No command that is still without a reply will get one. */
    void (*on_down)(struct session *session);
    /* Something has failed. `cause` holds no secret, and `is_new` says if the last was another. */
    void (*on_error)(struct session *session, const char *cause, bool is_new);
};

struct session_connection {
    struct session *session;
    redisContext *context;
    uv_poll_t *poll;
    int events;       /* that `poll` waits for */
    struct buf calls; /* of struct call: the commands without a reply, from `answered` on */
    size_t answered;
    bool has_output;
    unsigned silent_beats;
};

enum session_state { SESSION_DOWN, SESSION_CONNECTING, SESSION_UP };

/* Embed it in a struct of your own. */
struct session {
    const struct session_handlers *handlers;
    const struct redis_login *login;
    enum session_state state;
    bool is_wanted;
    bool is_closing;
    bool is_broken;         /* it goes down at the end of the loop's turn */
    char problem[128];      /* the last error; empty if there has been none */
    uint64_t round_trip_us; /* of late */

    struct session_connection commands;
    struct session_connection blocking;
    struct arena attempt_arena; /* the connecting thread's */
    const char *attempt_problem;
    struct backoff backoff;
    uint64_t beats_until_retry;
    uv_work_t attempt;
    uv_timer_t timer;
    uv_prepare_t flusher;
};

/* Borrows `login`. It does not connect yet. */
void session_init(struct session *session, uv_loop_t *loop, const struct redis_login *login,
                  const struct session_handlers *handlers);

/* Gives the last commands 100 ms. No callback follows. Free the struct once the loop has ended. */
void session_close(struct session *session);

/* A session that is not wanted goes down, and costs nothing. */
void session_set_wanted(struct session *session, bool is_wanted);

/* Sends a command in hiredis's format, while the session is up. `on_reply` may be null. */
void session_send(struct session_connection *connection, session_reply_fn *on_reply, uint64_t tag,
                  const char *format, ...);

/* The same, for a command of any number of words. */
void session_send_words(struct session_connection *connection, session_reply_fn *on_reply,
                        uint64_t tag, const struct strings *words);

/* Asks for the server's time. `on_reply` passes its arguments to session_take_time(). */
void session_ask_time(struct session *session, session_reply_fn *on_reply);

/* Notes the round trip. Returns the server's milliseconds since 1970, or 0 if it gave none. */
uint64_t session_take_time(struct session *session, const redisReply *reply, uint64_t tag);

/* How many compiles of `compile_us` each `slots` get through in one round trip. A quarter rounds
 * up. */
size_t session_jobs_per_round_trip(const struct session *session, size_t slots,
                                   uint64_t compile_us);

/* Reports an error that only the caller can see. */
void session_note_error(struct session *session, const char *cause);

/* Reports an error, and starts over with new connections. */
void session_break(struct session *session, const char *cause);

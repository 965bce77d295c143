/*
 * A session sends pipelined commands to Redis from the event loop. It has two connections, because
 * a blocking read would delay the commands behind it. Both connections are made on a thread, and if
 * one fails, both are closed. The session reconnects until session_set_wanted() or session_close()
 * tells it to stop.
 *
 * Commands are written together at the end of the loop's iteration. No reply callback runs from
 * within a call to these functions.
 */
#pragma once

#include "cache/remote/redis_connect.h"
#include "proto/platform/backoff.h"

#include <uv.h>

struct session;

/*
 * The reply may be an error, and is valid only during the call. `tag` is the value that was given
 * with the command.
 */
typedef void session_reply_fn(struct session *session, const redisReply *reply, uint64_t tag);

struct session_handlers {
    /* The session has connected. Commands may be sent from now until on_down. */
    void (*on_up)(struct session *session);
    /* Called every QUEUE_BEAT_MS while the session is wanted, whether or not it is connected. */
    void (*on_beat)(struct session *session);
    /* The session has disconnected. Commands that have had no reply will never get one. */
    void (*on_down)(struct session *session);
    /*
     * Called when something has failed. `cause` contains no secret. `is_new` is true if `cause`
     * differs from that of the previous call.
     */
    void (*on_error)(struct session *session, const char *cause, bool is_new);
};

struct session_connection {
    struct session *session;
    redisContext *context;
    uv_poll_t *poll;
    int events; /* the events that `poll` waits for */
    /* An array of struct call. Those from the index `answered` on have had no reply yet. */
    struct buf calls;
    size_t answered;
    bool has_output;
    unsigned silent_beats;
};

enum session_state { SESSION_DOWN, SESSION_CONNECTING, SESSION_UP };

/* The two connections to one Redis server. Embed this struct in a struct of your own. */
struct session {
    const struct session_handlers *handlers;
    const struct redis_login *login;
    enum session_state state;
    bool is_wanted;
    bool is_closing;
    bool is_broken;         /* the session will disconnect at the end of the loop's iteration */
    char problem[128];      /* the last error; empty if there has been none */
    uint64_t round_trip_us; /* a moving average of the round-trip time to Redis */

    struct session_connection commands;
    struct session_connection blocking;
    struct arena attempt_arena; /* owned by the connecting thread while it runs */
    const char *attempt_problem;
    struct backoff backoff;
    uint64_t beats_until_retry;
    uv_work_t attempt;
    uv_timer_t timer;
    uv_prepare_t flusher;
};

/* Borrows `login`, and does not connect yet. */
void session_init(struct session *session, uv_loop_t *loop, const struct redis_login *login,
                  const struct session_handlers *handlers);

/*
 * Closes the session, after giving its last commands 100 ms to finish. No callback follows. Free
 * the struct only after the loop has ended.
 */
void session_close(struct session *session);

/*
 * If `is_wanted`, starts to connect, and keeps reconnecting. Otherwise disconnects, and stops the
 * calls of on_beat.
 */
void session_set_wanted(struct session *session, bool is_wanted);

/* Sends a command, given in hiredis's format. The session must be up. `on_reply` may be null. */
void session_send(struct session_connection *connection, session_reply_fn *on_reply, uint64_t tag,
                  const char *format, ...);

/* Like session_send(), for a command with any number of words. */
void session_send_words(struct session_connection *connection, session_reply_fn *on_reply,
                        uint64_t tag, const struct strings *words);

/* Asks for the server's time. `on_reply` must pass its arguments to session_take_time(). */
void session_ask_time(struct session *session, session_reply_fn *on_reply);

/*
 * Updates the round-trip time. Returns the server's time in milliseconds since 1970, or 0 if the
 * reply has none.
 */
uint64_t session_take_time(struct session *session, const redisReply *reply, uint64_t tag);

/*
 * Returns how many compiles finish during one round trip to Redis, if `slots` compiles run at once
 * and each takes `compile_us`. A fraction of 0.25 or more rounds up.
 */
size_t session_jobs_per_round_trip(const struct session *session, size_t slots,
                                   uint64_t compile_us);

/* Reports an error that the caller has found, such as a damaged answer, and stays connected. */
void session_note_error(struct session *session, const char *cause);

/* Reports `cause` unless it is null, and starts over with new connections. */
void session_break(struct session *session, const char *cause);

#include "daemon/queue/session.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/replies.h"
#include "proto/base/mem.h"
#include "proto/base/moving_average.h"
#include "proto/platform/clock.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOGIN_TIMEOUT_MS = 1000,
    CLOSING_MS = 100,
    MAX_SILENT_BEATS = (QUEUE_BLOCK_MS + QUEUE_SILENCE_MS) / QUEUE_BEAT_MS,
    ROUND_TRIP_AVERAGE_PARTS = 4,
    MAX_JOBS_PER_SLOT = 6, /* caps session_jobs_per_round_trip(), for each slot */
    COMPACTED_CALLS = 1024,
};

static const struct backoff_range reconnect_range = {.first_ms = QUEUE_BEAT_MS, .longest_ms = 4500};

struct call {
    session_reply_fn *on_reply;
    uint64_t tag;
};

static bool awaits_reply(const struct session_connection *connection)
{
    return connection->answered * sizeof(struct call) < connection->calls.size;
}

static struct call take_call(struct session_connection *connection)
{
    struct call call;
    memcpy(&call, connection->calls.data + connection->answered++ * sizeof call, sizeof call);
    if (connection->answered == COMPACTED_CALLS) {
        buf_consume(&connection->calls, connection->answered * sizeof call);
        connection->answered = 0;
    }
    return call;
}

static void free_poll(uv_handle_t *poll)
{
    free(poll);
}

static void disconnect(struct session_connection *connection)
{
    if (connection->poll != NULL)
        uv_close((uv_handle_t *)connection->poll, free_poll);
    redisFree(connection->context);
    buf_close(&connection->calls);
    *connection = (struct session_connection){.session = connection->session};
}

static void go_down(struct session *session)
{
    const bool was_up = session->state == SESSION_UP;
    disconnect(&session->commands);
    disconnect(&session->blocking);
    session->state = SESSION_DOWN;
    session->is_broken = false;
    session->beats_until_retry =
        backoff_next_ms(&session->backoff, reconnect_range) / QUEUE_BEAT_MS;
    if (session->is_closing) {
        uv_close((uv_handle_t *)&session->timer, NULL);
        uv_close((uv_handle_t *)&session->flusher, NULL);
    } else if (was_up) {
        session->handlers->on_down(session);
    }
}

static void on_ready(uv_poll_t *poll, int status, int events);

static void flush(struct session_connection *connection)
{
    int is_done = 1;
    if (connection->has_output && redisBufferWrite(connection->context, &is_done) != REDIS_OK)
        session_break(connection->session, "the connection was lost");
    connection->has_output = !is_done;
    const int events = UV_READABLE | (is_done ? 0 : UV_WRITABLE);
    if (events != connection->events && connection->poll != NULL)
        uv_poll_start(connection->poll, connection->events = events, on_ready);
}

static void end_turn(uv_prepare_t *flusher)
{
    struct session *session = CONTAINER_OF(flusher, struct session, flusher);
    flush(&session->commands);
    flush(&session->blocking);
    uv_prepare_stop(flusher);
    if (session->state == SESSION_UP &&
        (session->is_broken || (session->is_closing && !awaits_reply(&session->commands))))
        go_down(session);
}

void session_note_error(struct session *session, const char *cause)
{
    if (session->is_closing)
        return;
    const bool is_new = strncmp(session->problem, cause, sizeof session->problem - 1) != 0;
    snprintf(session->problem, sizeof session->problem, "%s", cause);
    session->handlers->on_error(session, session->problem, is_new);
}

void session_break(struct session *session, const char *cause)
{
    if (cause != NULL && !session->is_broken)
        session_note_error(session, cause);
    session->is_broken = true;
    uv_prepare_start(&session->flusher, end_turn);
}

static void take_reply(struct session_connection *connection, const redisReply *reply)
{
    struct session *session = connection->session;
    if (!awaits_reply(connection)) {
        session_break(session, "the server answered what was not asked");
        return;
    }
    const struct call call = take_call(connection);
    /* Ignore EXECABORT, which follows the error that caused it and would hide that error. */
    if (reply_is_error(reply) && text_after(reply->str, "EXECABORT") == NULL) {
        struct arena arena = {0};
        session_note_error(session, redis_describe_error(&arena, reply));
        arena_close(&arena);
    }
    if (redis_is_demoted(reply))
        session_break(session, NULL);
    else if (call.on_reply != NULL && !session->is_closing)
        call.on_reply(session, reply, call.tag);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    struct session_connection *connection = poll->data;
    struct session *session = connection->session;
    connection->silent_beats = 0;
    uv_prepare_start(&session->flusher, end_turn);
    if (status < 0 || ((events & UV_READABLE) && redisBufferRead(connection->context) != REDIS_OK))
        session_break(session, "the connection was lost");
    while (!session->is_broken) {
        void *reply = NULL;
        if (redisGetReplyFromReader(connection->context, &reply) != REDIS_OK)
            session_break(session, "the server does not speak Redis's protocol");
        if (reply == NULL)
            return;
        take_reply(connection, reply);
        freeReplyObject(reply);
    }
}

/*
 * Makes the connection non-blocking. From here on, hiredis only encodes and parses, and reads or
 * writes when the loop reports that the socket is ready.
 */
static bool watch(struct session_connection *connection, uv_loop_t *loop)
{
    uv_poll_t *poll = MEM_NEW(uv_poll_t);
    if (uv_poll_init_socket(loop, poll, connection->context->fd) != 0) {
        free(poll);
        return false;
    }
    poll->data = connection;
    connection->poll = poll;
    connection->context->flags &= ~REDIS_BLOCK;
    flush(connection);
    return true;
}

static void connect_both(uv_work_t *attempt)
{
    struct session *session = CONTAINER_OF(attempt, struct session, attempt);
    struct session_connection *connections[] = {&session->commands, &session->blocking};
    session->attempt_problem = NULL;
    for (size_t i = 0; i < COUNT_OF(connections) && session->attempt_problem == NULL; i++)
        connections[i]->context =
            redis_connect(&session->attempt_arena, session->login, LOGIN_TIMEOUT_MS,
                          LOGIN_TIMEOUT_MS, &session->attempt_problem);
}

static void after_connect(uv_work_t *attempt, int status)
{
    (void)status;
    struct session *session = CONTAINER_OF(attempt, struct session, attempt);
    const char *problem = session->attempt_problem;
    if (problem == NULL &&
        !(watch(&session->commands, attempt->loop) && watch(&session->blocking, attempt->loop)))
        problem = "the connection cannot be watched";
    if (problem != NULL || !session->is_wanted) {
        go_down(session);
        if (problem != NULL)
            session_note_error(session, problem);
    } else {
        session->state = SESSION_UP;
        session->handlers->on_up(session);
    }
    arena_close(&session->attempt_arena);
}

static void start_connecting(struct session *session)
{
    session->state = SESSION_CONNECTING;
    uv_queue_work(session->timer.loop, &session->attempt, connect_both, after_connect);
}

/*
 * Counts one timer tick, and returns whether a reply is overdue. Counting ticks instead of elapsed
 * time keeps a process that was suspended from blaming the server when it resumes.
 */
static bool is_silent(struct session_connection *connection)
{
    return awaits_reply(connection) && ++connection->silent_beats > MAX_SILENT_BEATS;
}

static void on_beat(uv_timer_t *timer)
{
    struct session *session = CONTAINER_OF(timer, struct session, timer);
    if (session->state == SESSION_DOWN && --session->beats_until_retry == 0)
        start_connecting(session);
    else if (is_silent(&session->commands) || is_silent(&session->blocking))
        session_break(session, "the server does not answer");
    session->handlers->on_beat(session);
}

void session_init(struct session *session, uv_loop_t *loop, const struct redis_login *login,
                  const struct session_handlers *handlers)
{
    *session = (struct session){
        .handlers = handlers,
        .login = login,
        .commands.session = session,
        .blocking.session = session,
    };
    uv_timer_init(loop, &session->timer);
    uv_prepare_init(loop, &session->flusher);
}

static void on_closing_overdue(uv_timer_t *timer)
{
    session_break(CONTAINER_OF(timer, struct session, timer), NULL);
}

void session_close(struct session *session)
{
    session->is_closing = true;
    session->is_wanted = false;
    uv_timer_stop(&session->timer);
    if (session->state == SESSION_DOWN) {
        go_down(session);
    } else if (session->state == SESSION_UP) {
        uv_timer_start(&session->timer, on_closing_overdue, CLOSING_MS, 0);
        uv_prepare_start(&session->flusher, end_turn);
    }
}

void session_set_wanted(struct session *session, bool is_wanted)
{
    if (is_wanted == session->is_wanted)
        return;
    session->is_wanted = is_wanted;
    if (is_wanted)
        uv_timer_start(&session->timer, on_beat, QUEUE_BEAT_MS, QUEUE_BEAT_MS);
    else
        uv_timer_stop(&session->timer);
    if (is_wanted && session->state == SESSION_DOWN)
        start_connecting(session);
    else if (!is_wanted && session->state == SESSION_UP)
        session_break(session, NULL);
}

static void add_call(struct session_connection *connection, int status, struct call call)
{
    /* The commands' formats are fixed, so only a lack of memory can cause an error. */
    mem_check(status == REDIS_OK ? connection : NULL);
    buf_append(&connection->calls, SLICE_OVER(call));
    connection->has_output = true;
    uv_prepare_start(&connection->session->flusher, end_turn);
}

void session_send(struct session_connection *connection, session_reply_fn *on_reply, uint64_t tag,
                  const char *format, ...)
{
    assert(connection->session->state == SESSION_UP);
    va_list arguments;
    va_start(arguments, format);
    const int status = redisvAppendCommand(connection->context, format, arguments);
    va_end(arguments);
    add_call(connection, status, (struct call){on_reply, tag});
}

void session_send_words(struct session_connection *connection, session_reply_fn *on_reply,
                        uint64_t tag, const struct strings *words)
{
    assert(connection->session->state == SESSION_UP && words->count <= INT_MAX);
    const int status =
        redisAppendCommandArgv(connection->context, (int)words->count, words->items, NULL);
    add_call(connection, status, (struct call){on_reply, tag});
}

void session_ask_time(struct session *session, session_reply_fn *on_reply)
{
    session_send(&session->commands, on_reply, clock_now_us(), "TIME");
}

uint64_t session_take_time(struct session *session, const redisReply *reply, uint64_t tag)
{
    const uint64_t latest_us = clock_now_us() - tag;
    session->round_trip_us =
        session->round_trip_us == 0
            ? latest_us
            : moving_average_us(session->round_trip_us, latest_us, ROUND_TRIP_AVERAGE_PARTS);
    if (!reply_is_error(reply))
        backoff_reset(&session->backoff);
    return reply_number(reply_at(reply, 0)) * 1000 + reply_number(reply_at(reply, 1)) / 1000;
}

size_t session_jobs_per_round_trip(const struct session *session, size_t slots, uint64_t compile_us)
{
    const uint64_t count =
        (slots * session->round_trip_us + compile_us * 3 / 4) / MAX_OF(compile_us, 1);
    return (size_t)MIN_OF(count, slots * MAX_JOBS_PER_SLOT);
}

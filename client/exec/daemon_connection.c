#include "client/exec/daemon_connection.h"

#include "build_config.h"
#include "client/exec/reach_daemon.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <errno.h>

enum {
    SILENCE_MS = 500, /* after this much silence, the daemon's heartbeat is checked */
    READ_SIZE = 256 << 10,
};

void connection_init(struct daemon_connection *connection)
{
    *connection = (struct daemon_connection){0};
}

void connection_close(struct daemon_connection *connection)
{
    stream_close(&connection->stream);
    arena_close(&connection->arena);
    buf_close(&connection->input);
    connection_init(connection);
}

static uint64_t number_if_given(const struct settings *settings, enum setting setting)
{
    return settings_is_given(settings, setting) ? settings_number(settings, setting) : 0;
}

static int open_with_hello(struct daemon_connection *connection, const struct setup *setup,
                           struct reached_daemon reached)
{
    if (reached.error != 0)
        return reached.error;
    *connection = (struct daemon_connection){
        .stream.handle = reached.stream,
        .folder = setup->folder,
        .machine = reached.machine,
        .has_started_daemon = reached.has_started,
        .heard_us = clock_now_us(),
    };
    const struct settings *settings = &setup->settings;
    /*
     * A compile and its retry end within twice the timeout. A private daemon has no other client's
     * work to do first, so a longer silence means that it has hung.
     */
    connection->patience_ms = 2 * settings_number(settings, SETTING_TIMEOUT) + LIMIT_STALL_MS;
    struct hello hello = {
        .build = BUILD_NAME,
        .jobs = number_if_given(settings, SETTING_JOBS),
        .max_size = number_if_given(settings, SETTING_MAX_SIZE),
        .idle_timeout_ms = number_if_given(settings, SETTING_IDLE_TIMEOUT),
        .is_nested = setup->is_nested,
        .dedupe_mode = (enum dedupe_mode)settings_number(settings, SETTING_DEDUPE),
        .process_context = process_context_of_self(),
    };
    if (!settings_is_on(settings, SETTING_DISABLE)) {
        hello.remote = remote_config_from(settings, &connection->arena);
        hello.queue = queue_config_from(settings, &connection->arena);
    }
    struct buf frames = {0};
    message_put_hello(&frames, &hello);
    connection_queue(connection, &frames);
    return 0;
}

int connection_open_running(struct daemon_connection *connection, const struct setup *setup)
{
    return open_with_hello(connection, setup, reach_daemon_running(setup));
}

int connection_open_shared(struct daemon_connection *connection, const struct setup *setup)
{
    return open_with_hello(connection, setup, reach_daemon_shared(setup));
}

int connection_open_private(struct daemon_connection *connection, const struct setup *setup)
{
    return open_with_hello(connection, setup, reach_daemon_private(setup));
}

static void queue_bytes(struct daemon_connection *connection, struct slice bytes)
{
    if (bytes.size > 0)
        VEC_PUSH(&connection->arena, &connection->queue, bytes);
}

void connection_queue(struct daemon_connection *connection, struct buf *frames)
{
    queue_bytes(connection, arena_take(&connection->arena, frames));
}

void connection_queue_frame(struct daemon_connection *connection, enum message_type type,
                            struct slice payload)
{
    struct buf header = {0};
    frame_end(&header, frame_begin(&header, type), payload.size);
    connection_queue(connection, &header);
    queue_bytes(connection, payload);
}

/* Waits for `event`, and sets `is_ready` if it came. Also checks that a silent daemon is alive. */
static enum connection_status await(struct daemon_connection *connection, enum stream_event event,
                                    const struct other_handles *others, int timeout_ms,
                                    bool *is_ready)
{
    *is_ready = stream_wait(&connection->stream, event, others,
                            timeout_ms < 0 ? SILENCE_MS : MIN_OF(timeout_ms, SILENCE_MS));
    const uint64_t now_us = clock_now_us();
    if (!*is_ready && now_us - connection->heard_us < (uint64_t)SILENCE_MS * 1000)
        return CONNECTION_SOUND;
    connection->silent_ms = *is_ready ? 0 : connection->silent_ms + SILENCE_MS;
    connection->heard_us = now_us;
    if (*is_ready)
        return CONNECTION_SOUND;
    if (connection->machine == 0)
        return connection->silent_ms < connection->patience_ms ? CONNECTION_SOUND : CONNECTION_HUNG;
    return reach_daemon_is_alive(connection->folder, connection->machine) ? CONNECTION_SOUND
                                                                          : CONNECTION_HUNG;
}

/* The daemon never waits for a client to read, so sending without reading cannot deadlock. */
enum connection_status connection_flush(struct daemon_connection *connection)
{
    enum connection_status status = CONNECTION_SOUND;
    struct slice *next = connection->queue.items;
    for (size_t left = connection->queue.count; left > 0 && status == CONNECTION_SOUND;) {
        size_t sent = 0;
        const int error = stream_send(&connection->stream, next, left, &sent);
        if (error != 0)
            status = error == EAGAIN ? await(connection, STREAM_WRITABLE, NULL, -1, &(bool){false})
                                     : CONNECTION_LOST;
        for (; left > 0 && sent >= next->size; left--)
            sent -= next++->size;
        if (sent > 0)
            *next = slice_after(*next, sent);
    }
    arena_close(&connection->arena);
    connection->queue.count = connection->queue.capacity = 0;
    return status;
}

enum connection_status connection_wait(struct daemon_connection *connection,
                                       const struct other_handles *others, int timeout_ms)
{
    bool is_ready = false;
    const enum connection_status status =
        await(connection, STREAM_READABLE, others, timeout_ms, &is_ready);
    if (!is_ready)
        return status;
    if (connection->taken > 0)
        buf_consume(&connection->input, connection->taken);
    connection->taken = 0;
    size_t count = 0;
    const int error = stream_receive(&connection->stream,
                                     buf_reserve(&connection->input, READ_SIZE), READ_SIZE, &count);
    connection->input.size += count;
    return error == 0 || error == EAGAIN ? CONNECTION_SOUND : CONNECTION_LOST;
}

bool connection_next(struct daemon_connection *connection, struct frame *frame)
{
    struct slice rest = slice_after(buf_slice(&connection->input), connection->taken);
    while (frame_take(&rest, frame) == FRAME_READY) {
        connection->taken = connection->input.size - rest.size;
        struct buf answer = {0};
        if (!message_answer(&answer, *frame))
            return true;
        connection_queue(connection, &answer);
    }
    return false;
}

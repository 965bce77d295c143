#include "daemon/channel.h"

#include "daemon/system.h"
#include "proto/base/mem.h"
#include "proto/platform/clock.h"

#include <stdlib.h>

enum { READ_SIZE = 256 << 10, EAGER_OUTPUT_SIZE = 128 << 10 };

struct pending_write {
    uv_write_t request;
    struct buf bytes;
};

/*
 * All channels share this read buffer, which is safe because the loop reads one channel at a time.
 * Most reads contain whole frames, which are then handled without being copied.
 */
static char shared_input[READ_SIZE];

static bool is_closing(const struct channel *channel)
{
    return uv_is_closing((const uv_handle_t *)&channel->pipe);
}

static void on_written(uv_write_t *request, int status)
{
    struct pending_write *pending = CONTAINER_OF(request, struct pending_write, request);
    struct channel *channel = CONTAINER_OF(request->handle, struct channel, pipe);
    buf_close(&pending->bytes);
    free(pending);
    channel->active_ms = uv_now(channel->pipe.loop);
    if (status < 0 && !is_closing(channel))
        channel->handlers->on_end(channel);
}

static void write_output(struct channel *channel)
{
    uv_stream_t *stream = (uv_stream_t *)&channel->pipe;
    uv_buf_t rest = uv_buf_init(channel->output.data, (unsigned)channel->output.size);
    const int written = rest.len > 0 && !is_closing(channel) ? uv_try_write(stream, &rest, 1) : 0;
    rest.len -= (unsigned)MAX_OF(written, 0);
    if (rest.len > 0 && !is_closing(channel)) {
        rest.base += MAX_OF(written, 0);
        struct pending_write *pending = MEM_NEW(struct pending_write);
        pending->bytes = channel->output;
        if (uv_write(&pending->request, stream, &rest, 1, on_written) == 0)
            channel->output = (struct buf){0};
        else
            free(pending);
    }
    buf_close(&channel->output);
}

void channel_flush(struct channel *channel)
{
    channel->active_ms = uv_now(channel->pipe.loop);
    if (!channel->is_reading || channel->output.size >= EAGER_OUTPUT_SIZE)
        write_output(channel);
}

static void on_allocate(uv_handle_t *pipe, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    struct channel *channel = CONTAINER_OF(pipe, struct channel, pipe);
    *room = uv_buf_init(channel->input.size > 0 ? buf_reserve(&channel->input, READ_SIZE)
                                                : shared_input,
                        READ_SIZE);
}

static void keep_rest(struct channel *channel, struct slice rest)
{
    if (rest.size == 0)
        buf_close(&channel->input);
    else if (channel->input.size == 0)
        buf_append(&channel->input, rest);
    else if (rest.size < channel->input.size)
        buf_consume(&channel->input, channel->input.size - rest.size);
}

static void on_read(uv_stream_t *pipe, ssize_t count, const uv_buf_t *room)
{
    struct channel *channel = CONTAINER_OF(pipe, struct channel, pipe);
    struct slice rest = {room->base, (size_t)MAX_OF(count, 0)};
    if (channel->input.size > 0) {
        channel->input.size += rest.size;
        rest = buf_slice(&channel->input);
    }
    struct frame frame;
    enum frame_status status = FRAME_INCOMPLETE;
    channel->is_reading = true;
    channel->read_us = clock_now_us();
    while (!is_closing(channel) && (status = frame_take(&rest, &frame)) == FRAME_READY) {
        channel->active_ms = uv_now(pipe->loop);
        channel->handlers->on_frame(channel, frame);
    }
    channel->is_reading = false;
    write_output(channel);
    keep_rest(channel, rest);
    if ((count < 0 || status == FRAME_TOO_LARGE) && !is_closing(channel))
        channel->handlers->on_end(channel);
}

void channel_init(struct channel *channel, uv_loop_t *loop, struct handle stream,
                  const struct channel_handlers *handlers)
{
    *channel = (struct channel){.handlers = handlers, .active_ms = uv_now(loop)};
    uv_pipe_init(loop, &channel->pipe, 0);
    uv_pipe_open(&channel->pipe, system_file_of(stream));
    uv_read_start((uv_stream_t *)&channel->pipe, on_allocate, on_read);
}

bool channel_is_drained(const struct channel *channel)
{
    return channel->output.size == 0 &&
           uv_stream_get_write_queue_size((const uv_stream_t *)&channel->pipe) == 0;
}

static void on_closed(uv_handle_t *pipe)
{
    struct channel *channel = CONTAINER_OF(pipe, struct channel, pipe);
    buf_close(&channel->input);
    buf_close(&channel->output);
    channel->handlers->on_closed(channel);
}

void channel_close(struct channel *channel)
{
    if (is_closing(channel))
        return;
    write_output(channel);
    uv_close((uv_handle_t *)&channel->pipe, on_closed);
}

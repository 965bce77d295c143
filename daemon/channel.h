/* Frames over a local socket, on the loop. No callback runs within a call made here. */
#pragma once

#include "proto/platform/handle.h"
#include "proto/wire.h"

#include <uv.h>

struct channel;

struct channel_handlers {
    /* The payload lasts for the call. */
    void (*on_frame)(struct channel *channel, struct frame frame);
    /* The peer has gone, or sent what is no frame. The owner closes the channel. */
    void (*on_end)(struct channel *channel);
    /* The struct may be freed. */
    void (*on_closed)(struct channel *channel);
};

struct channel {
    uv_pipe_t pipe;
    const struct channel_handlers *handlers;
    struct buf input;
    struct buf output;  /* append frames, and then call channel_flush() */
    bool is_reading;    /* answers to frames that came together leave together */
    uint64_t active_ms; /* on the loop's clock: the last whole frame, in or out */
};

/* Takes `stream`, and starts to read. */
void channel_init(struct channel *channel, uv_loop_t *loop, struct handle stream,
                  const struct channel_handlers *handlers);

void channel_flush(struct channel *channel);

/* Whether all that was flushed has reached the socket. */
bool channel_is_drained(const struct channel *channel);

/* May be called more than once. Only on_closed follows. */
void channel_close(struct channel *channel);

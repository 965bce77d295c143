/*
 * A channel sends and receives frames over a local socket, on the event loop. No handler is ever
 * called from within one of the functions in this header.
 */
#pragma once

#include "proto/platform/handle.h"
#include "proto/wire.h"

#include <uv.h>

struct channel;

struct channel_handlers {
    /* Called for each frame that arrives. The payload is valid only during the call. */
    void (*on_frame)(struct channel *channel, struct frame frame);
    /*
     * Called when the peer has gone or has sent an invalid frame. The owner must close the channel.
     */
    void (*on_end)(struct channel *channel);
    /* Called when closing has finished. The owner may now free the channel. */
    void (*on_closed)(struct channel *channel);
};

struct channel {
    uv_pipe_t pipe;
    const struct channel_handlers *handlers;
    struct buf input;
    struct buf output; /* the owner appends frames here, and then calls channel_flush() */
    /* Set while incoming frames are handled. Flushes wait, so that the answers go out together. */
    bool is_reading;
    uint64_t read_us;   /* clock_now_us() when bytes last arrived */
    uint64_t active_ms; /* uv_now() when a whole frame was last sent or received */
};

/* Takes ownership of `stream`, and starts reading from it. */
void channel_init(struct channel *channel, uv_loop_t *loop, struct handle stream,
                  const struct channel_handlers *handlers);

void channel_flush(struct channel *channel);

/* Returns whether all flushed output has been written to the socket. */
bool channel_is_drained(const struct channel *channel);

/*
 * Closes the channel, and may be called more than once. The only handler that is called afterwards
 * is on_closed.
 */
void channel_close(struct channel *channel);

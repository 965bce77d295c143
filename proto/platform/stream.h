/*
 * A two-way connection to a local process, used without an event loop. Only stream_wait() blocks.
 */
#pragma once

#include "proto/platform/handle.h"

/* One end of a connection. To set a stream up, fill the struct with zeros and set `handle`. */
struct stream {
    struct handle handle;
    struct stream_state *state; /* the state of overlapped I/O on Windows; unused elsewhere */
};

enum stream_event { STREAM_READABLE, STREAM_WRITABLE };

/*
 * Makes the two ends of a connection. `theirs` is for a child process, and is in blocking mode if
 * `do_theirs_block` is true. Returns 0 or an errno value.
 */
int stream_make_pair(struct handle *ours, struct handle *theirs, bool do_theirs_block);

/*
 * These functions transfer some bytes and return 0. EAGAIN means that the caller must wait, and any
 * other error means that the connection has ended.
 */
int stream_send(struct stream *stream, const struct slice *parts, size_t count, size_t *sent);
int stream_receive(struct stream *stream, char *data, size_t room, size_t *count);

enum { STREAM_MAX_OTHERS = 63 };

/* More handles for stream_wait() to watch. Each must be open. The wait ends when one is ready. */
struct other_handles {
    struct handle items[STREAM_MAX_OTHERS];
    size_t count;
};

/*
 * Waits for `event`, for one of `others`, or for the timeout, and returns whether `event` came.
 * `stream` may be a closed stream, and `others` may be null.
 */
bool stream_wait(struct stream *stream, enum stream_event event, const struct other_handles *others,
                 int timeout_ms);

/* Closes the stream. It is safe to call this function more than once. */
void stream_close(struct stream *stream);

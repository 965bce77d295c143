/* A client's connection to a daemon. Its calls block, but never on a daemon that has hung. */
#pragma once

#include "client/exec/setup.h"
#include "proto/message.h"
#include "proto/platform/file.h"
#include "proto/platform/stream.h"

enum connection_status { CONNECTION_SOUND, CONNECTION_LOST, CONNECTION_HUNG };

struct daemon_connection {
    struct stream stream;
    const char *folder; /* the cache folder */
    unsigned machine;   /* as in struct reached_daemon */
    bool has_started_daemon;
    /*
     * The identity of the stream's socket, or zero. The C API sets it, to notice later if the
     * descriptor has been closed or reused.
     */
    struct file_id socket;
    /* When the stream was last ready, or the daemon was last checked for signs of life. */
    uint64_t heard_us;
    uint64_t silent_ms;
    /* How long a private daemon, which has no heartbeat, may be silent before it counts as hung. */
    uint64_t patience_ms;
    struct arena arena; /* holds `queue` and its bytes */
    VEC(struct slice) queue;
    struct buf input;
    size_t taken; /* how much of `input` has been handed out as frames */
};

void connection_init(struct daemon_connection *connection);

/* Each of these functions opens the connection, queues a HELLO, and returns 0 or an errno value. */
int connection_open_running(struct daemon_connection *connection, const struct setup *setup);
/* Starts the shared daemon if none is running. */
int connection_open_shared(struct daemon_connection *connection, const struct setup *setup);
int connection_open_private(struct daemon_connection *connection, const struct setup *setup);

/* Closes the connection. It is safe to call this function more than once. */
void connection_close(struct daemon_connection *connection);

/* Queues the frames for the next flush, and takes ownership of the buffer's bytes. */
void connection_queue(struct daemon_connection *connection, struct buf *frames);

/* Queues one frame, and borrows `payload` until the next flush. */
void connection_queue_frame(struct daemon_connection *connection, enum message_type type,
                            struct slice payload);

enum connection_status connection_flush(struct daemon_connection *connection);

/*
 * Waits until there is input, one of `others` is ready, or `timeout_ms` has passed. A timeout of -1
 * means that the caller sets none.
 */
enum connection_status connection_wait(struct daemon_connection *connection,
                                       const struct other_handles *others, int timeout_ms);

/*
 * Takes the next complete frame that has arrived, or returns false if there is none. The frame is
 * valid until the next wait.
 */
bool connection_next(struct daemon_connection *connection, struct frame *frame);

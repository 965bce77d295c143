/* A client's connection to a daemon. Its calls block, but never on a daemon that has hung. */
#pragma once

#include "client/core/setup.h"
#include "proto/base/file.h"
#include "proto/message.h"

#include <sys/uio.h>

enum link_status { LINK_SOUND, LINK_LOST, LINK_HUNG };

struct link {
    int fd;             /* -1 while closed */
    const char *folder; /* of the cache */
    unsigned machine;   /* as in struct dialed */
    bool has_started_daemon;
    struct file_id socket; /* zero, until a user that must recognize `fd` later sets it */
    uint64_t heard_us;     /* or last checked */
    uint64_t silent_ms;
    uint64_t patience_ms; /* for a private daemon, which has no heartbeat */
    struct arena arena;   /* of the queue */
    VEC(struct iovec) queue;
    struct buf input;
    size_t taken; /* of the input */
};

void link_init(struct link *link);

/* Each of these opens the link and queues a HELLO. They return 0 or an errno value. */
int link_open_running(struct link *link, const struct setup *setup);
int link_open_shared(struct link *link, const struct setup *setup); /* starts it if need be */
int link_open_private(struct link *link, const struct setup *setup);

/* May be called more than once. */
void link_close(struct link *link);

/* Takes the buffer's bytes. */
void link_queue(struct link *link, struct buf *frames);

/* Borrows `payload` until the next flush. */
void link_queue_frame(struct link *link, enum message_type type, struct slice payload);

enum link_status link_flush(struct link *link);

/* Waits until there is input, `other_fd` is readable, or `timeout_ms` has passed; -1 for none. */
enum link_status link_wait(struct link *link, int other_fd, int timeout_ms);

/* The next whole frame that has come. It lasts until the next wait. */
bool link_next(struct link *link, struct frame *frame);

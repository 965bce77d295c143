/*
 * A remote is a team cache together with one set of credentials. Each client's settings choose that
 * client's remote.
 */
#pragma once

#include "cache/remote/lookup.h"
#include "cache/remote/uploader.h"

struct remote {
    struct arena arena;
    struct slice encoded_config; /* identifies the remote, and holds the strings of `config` */
    struct remote_config config;
    struct lookups lookups;
    struct transfer_pool downloads;
    uv_timer_t lookup_timer;
    struct uploader uploader;
    /* A separate uploader for push.h, because a push must not wait while `uploader` backs off. */
    struct uploader pusher;
    size_t user_count;
    uint64_t closed_ms;
    struct list link;
};

struct remotes {
    uv_loop_t *loop;
    struct remote_observer *observer;
    struct list all;
    struct list closing; /* closed remotes that libuv may still refer to */
    bool has_started_backends;
};

void remotes_init(struct remotes *remotes, uv_loop_t *loop, struct remote_observer *observer);

/*
 * Returns the remote that `config` names, or null if it names none. Call remote_retain() to keep
 * the result. Each new set of credentials adds a remote, so a later call may close the remotes that
 * nobody has retained.
 */
struct remote *remotes_get(struct remotes *remotes, const struct remote_config *config);

/* Both functions accept null. */
struct remote *remote_retain(struct remote *remote);
void remote_release(struct remote *remote);

/*
 * Flushes every uploader at shutdown (see uploader_flush()). Returns whether all of them are done.
 * Call this function repeatedly until it returns true.
 */
bool remotes_flush(struct remotes *remotes);

/* Stops the threads. Once the loop has ended, call remotes_free(). */
void remotes_close(struct remotes *remotes);
void remotes_free(struct remotes *remotes);

/* The team caches that clients have named. Each client's own settings choose its remote. */
#pragma once

#include "cache/remote/lookup.h"
#include "cache/remote/uploader.h"

struct remote {
    struct arena arena;
    struct slice identity; /* the encoded config */
    struct remote_config config;
    struct lookups lookups;
    struct uploader uploader;
    size_t user_count;
    uint64_t retired_ms;
    struct list link;
};

struct remotes {
    uv_loop_t *loop;
    struct remote_observer *observer;
    struct list all;
    struct list retired; /* whose handles may still be closing */
    bool has_started_curl;
};

void remotes_init(struct remotes *remotes, uv_loop_t *loop, struct remote_observer *observer);

/* Null if `config` names none. Retain it to keep it: credentials rotate, so old remotes go. */
struct remote *remotes_get(struct remotes *remotes, const struct remote_config *config);

/* These accept null. */
struct remote *remote_retain(struct remote *remote);
void remote_release(struct remote *remote);

/* Hurries the uploads along, and says whether they have all ended. Call it until they have. */
bool remotes_flush(struct remotes *remotes);

/* Stops the threads. Once the loop has ended, call remotes_free(). */
void remotes_close(struct remotes *remotes);
void remotes_free(struct remotes *remotes);

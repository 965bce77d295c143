/* One blocking connection to a team cache's storage, for one thread. */
#pragma once

#include "proto/message.h"

#include <stdatomic.h>

enum {
    BACKEND_MAX_ENTRY_SIZE = 64 << 20,
    BACKEND_CONNECT_TIMEOUT_MS = 2000,
    BACKEND_GET_TIMEOUT_MS = 3000,
    BACKEND_PUT_TIMEOUT_MS = 20000,
};

enum backend_status {
    BACKEND_DONE,
    BACKEND_ABSENT,
    BACKEND_DENIED, /* absent, or not ours to read: S3 does not say which */
    BACKEND_FAILED,
};

/* One transfer. `name` is the key in hexadecimal. */
struct backend_call {
    struct arena *arena;
    const char *name;
    struct slice body; /* what to put, or what was got */
    const char *cause; /* of BACKEND_FAILED. It holds no secret, and little that varies. */
};

struct backend {
    enum backend_status (*get)(struct backend *backend, struct backend_call *call);
    enum backend_status (*put)(struct backend *backend, struct backend_call *call);
    void (*close)(struct backend *backend);
};

/* Neither connects yet. They borrow their arguments; `is_stopping` cuts a transfer short. */
struct backend *backend_new_http(const struct remote_config *config,
                                 const atomic_bool *is_stopping);
struct backend *backend_new_redis(const struct remote_config *config);

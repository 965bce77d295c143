/* The limits on a request and on the compile that serves it. docs/settings.md lists them. */
#pragma once

#include "proto/base/arena.h"

enum {
    LIMIT_INCLUDE_DEPTH = 200,
    LIMIT_REQUEST_SIZE = 64 << 20, /* bytes in the source and all that it could include */
    LIMIT_OUTPUT_SIZE = 128 << 20, /* bytes in a compiler's output */
    LIMIT_OPEN_REQUESTS = 4096,    /* unanswered requests on one connection */
    LIMIT_FILE_NAME_SIZE = 255,
    LIMIT_PATH_SIZE = 4096,
    /* The daemon closes a connection that awaits no reply and has been silent for this long. */
    LIMIT_STALL_MS = 10000,
    LIMIT_WORKER_STACK_SIZE = 64 << 20,
    LIMIT_CHECK_INTERVAL_MS = 50,
};

struct limits {
    uint64_t timeout_ms;
    uint64_t max_memory;
};

/*
 * Returns a message that names the limit that a compile has exceeded, or null. `pid` is the
 * compile's process. If `pid` is 0, only the time is checked.
 */
const char *limits_check(struct arena *arena, struct limits limits, uint32_t pid,
                         uint64_t started_us);

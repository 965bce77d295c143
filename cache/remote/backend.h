/*
 * A back end is one blocking connection to a team cache's storage, for use by one thread. To add a
 * kind of storage, put a file in backends/, and add a line for it to proto/remote_schemes.h.
 */
#pragma once

#include "proto/message.h"
#include "proto/remote_schemes.h"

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
    BACKEND_DENIED, /* absent or forbidden; S3 gives the same answer for both */
    BACKEND_FAILED,
};

/* The arguments and results of one operation. */
struct backend_call {
    struct arena *arena;
    const char *name;  /* the key, in hexadecimal */
    struct slice body; /* the bytes to store, or the bytes that were fetched */
    /* Why the operation failed. Reports print this text, and count failures by it. */
    const char *cause;
};

struct backend {
    enum backend_status (*get)(struct backend *backend, struct backend_call *call);
    enum backend_status (*put)(struct backend *backend, struct backend_call *call);
    /*
     * Like `get`, but fetches no body. If this is null, entries are uploaded without a check of
     * whether the team cache has them.
     */
    enum backend_status (*has)(struct backend *backend, struct backend_call *call);
    void (*close)(struct backend *backend); /* may be null */
};

/*
 * Creates a back end without connecting yet, and borrows both arguments. When `is_stopping` becomes
 * true, the back end should cut its current operation short.
 */
typedef struct backend *backend_new_fn(const struct remote_config *config,
                                       const atomic_bool *is_stopping);

#define BACKEND_DECLARE(scheme, kind) backend_new_fn backend_new_##kind;
/* NOLINTNEXTLINE(readability-redundant-declaration): several schemes share a back end */
REMOTE_SCHEMES(BACKEND_DECLARE)

/*
 * Creates the back end for the URL's scheme. If shaderd was compiled without that back end, returns
 * one whose operations all fail.
 */
backend_new_fn backend_new;

/* Set up and release the back ends' libraries. Call these only while no back end exists. */
void backends_init(void);
void backends_close(void);

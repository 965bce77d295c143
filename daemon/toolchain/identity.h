/*
 * What a toolchain is, and how it can be run. Its identity is the content of the files that hold
 * its code, never a version string.
 */
#pragma once

#include "daemon/executors/worker_pool.h"
#include "proto/platform/file.h"
#include "proto/request.h"

enum toolchain_mode {
    MODE_UNUSABLE, /* a library that cannot be loaded */
    MODE_OPAQUE,   /* the client runs it, and nothing is cached */
    MODE_EXTERNAL, /* the client runs it on a miss */
    MODE_RESIDENT,
};

struct code_file {
    const char *path;
    const char *sha256;
};

/* A path whose change would make the identity out of date. */
struct watch {
    const char *path;
    struct stamp stamp;
};

struct identity {
    struct arena arena;
    enum toolchain_mode mode;
    enum dialect dialect;
    const char *name;       /* "builtin", or a path */
    const char *chosen;     /* why this toolchain was chosen */
    const char *limitation; /* why it is neither in a worker nor can fork; or null */
    const char *id;         /* null if it cannot be known */
    struct hash stamp;      /* as in struct toolchain_ref */
    VEC(struct code_file) files;
    VEC(struct watch) watches; /* those files, and the places where one could be shadowed */
    struct worker_kind worker;
    bool can_fork; /* it is MODE_EXTERNAL, and may stay resident as a fork server */
    /* It is MODE_EXTERNAL, and `worker` may stand in for it as long as their results agree. */
    bool has_checked_worker;
    bool is_overridden;  /* a preloaded library may change what it does */
    bool is_provisional; /* a temporary fault may have affected it, so it is soon redone */
};

/* `preload` is the client's LD_PRELOAD, or null. Blocks, and may run on any thread. */
void identity_init(struct identity *identity, const struct toolchain_ref *toolchain,
                   const char *preload);
void identity_close(struct identity *identity);

/* Whether no file has changed since. */
bool identity_is_current(const struct identity *identity);

/* The hash of the watches' stamps. A client that sees the same files computes the same. */
struct hash identity_stamps(const struct identity *identity);

/* How to start the builtin toolchain's worker, and the validator's. */
struct worker_kind identity_builtin_worker(struct arena *arena);
struct worker_kind identity_validator_worker(struct arena *arena);

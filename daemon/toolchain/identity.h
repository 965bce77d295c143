/*
 * An identity says which compiler a toolchain is and how it can be run. It is derived from the
 * content of the files that hold the compiler's code, and never from a version string.
 */
#pragma once

#include "daemon/executors/worker_pool.h"
#include "proto/platform/file.h"
#include "proto/request.h"

enum toolchain_mode {
    MODE_UNUSABLE, /* the toolchain is a library that cannot be loaded */
    MODE_OPAQUE,   /* the client runs the compiler, and nothing is cached */
    MODE_EXTERNAL, /* the client runs the compiler on a miss, and the result is cached */
    MODE_RESIDENT,
};

struct code_file {
    const char *path;
    const char *sha256;
};

/*
 * A path that the identity depends on. If the path's stamp (its inode, size and times) changes, the
 * identity is out of date.
 */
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
    const char *limitation; /* why neither a worker nor a fork server can be used; or null */
    const char *id; /* the identity's SHA-256 in hex; null if the compiler cannot be identified */
    /*
     * The hash of the stamp of the compiler's file, to compare with the one that the client sends
     * in struct toolchain_ref.
     */
    struct hash stamp;
    VEC(struct code_file) files;
    VEC(struct watch) watches; /* `files`, and the paths that could shadow one of them */
    struct worker_kind worker;
    bool can_fork; /* the mode is MODE_EXTERNAL, and the compiler may run as a fork server */
    /*
     * The mode is MODE_EXTERNAL, and `worker` may stand in for the executable as long as their
     * results agree.
     */
    bool has_checked_worker;
    bool is_overridden; /* a preloaded library may change the compiler's behaviour */
    /* A temporary fault may have affected the identity, so it is computed again soon. */
    bool is_provisional;
};

/*
 * Identifies the toolchain. `preload` is the client's LD_PRELOAD, or null. This function blocks,
 * and may run on any thread.
 */
void identity_init(struct identity *identity, const struct toolchain_ref *toolchain,
                   const char *preload);
void identity_close(struct identity *identity);

/* Returns whether all watched paths are unchanged since the toolchain was identified. */
bool identity_is_current(const struct identity *identity);

/*
 * Returns the hash of the watched paths' stamps. A client that sees the same files computes the
 * same hash.
 */
struct hash identity_stamps(const struct identity *identity);

/* These functions return how to start the builtin toolchain's worker and the validator's worker. */
struct worker_kind identity_builtin_worker(struct arena *arena);
struct worker_kind identity_validator_worker(struct arena *arena);

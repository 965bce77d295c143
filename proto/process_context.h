/*
 * A process context is what a process inherits, and passes on to a compiler or a daemon that it
 * starts.
 */
#pragma once

#include "proto/wire.h"

/* A process's root folder. Two processes with the same root find the same file at every path. */
struct root {
    uint64_t mount; /* differs between mount namespaces; 0 before Linux 5.8 */
    uint64_t inode;
    bool is_chroot; /* the root is a folder within its mount */
};

/*
 * The resources that a process may be unable to get back once they are lowered. A higher value is
 * always better.
 */
enum allowance {
    /* These are hard limits. Each is capped at the amount that a daemon can use. */
    ALLOWANCE_STACK,
    ALLOWANCE_ADDRESS_SPACE,
    ALLOWANCE_DATA,
    ALLOWANCE_CPU_TIME,
    ALLOWANCE_FILE_SIZE,
    ALLOWANCE_DESCRIPTORS,
    ALLOWANCE_PROCESSES,
    ALLOWANCE_PRIORITY, /* from the nice value and the scheduling policy */
    ALLOWANCE_COUNT,
};

struct process_context {
    struct root root;
    uint64_t allowances[ALLOWANCE_COUNT];
    uint64_t stack_size; /* the soft limit */
    const char *preload; /* LD_PRELOAD, or null */
    bool is_audited;     /* LD_AUDIT is set */
};

struct process_context process_context_of_self(void);

void process_context_encode(struct buf *out, const struct process_context *process_context);
struct process_context process_context_decode(struct wire_reader *reader);

bool process_context_shares_root(const struct process_context *a, const struct process_context *b);

/*
 * Returns whether a daemon started under `a` would serve every client better than a daemon under
 * `b`. The relation has no cycles, so clients cannot keep replacing each other's daemons.
 */
bool process_context_is_less_restricted(const struct process_context *a,
                                        const struct process_context *b);

/* Returns whether a compiler under `client` may finish where a worker of `daemon` crashed. */
bool process_context_allows_more(const struct process_context *client,
                                 const struct process_context *daemon);

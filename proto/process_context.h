/*
 * A process context is the root folder, limits and preloads that a process inherits, and passes on
 * to a compiler or a daemon that it starts.
 */
#pragma once

#include "proto/wire.h"

/* A process's root folder. Two processes with the same root find the same file at every path. */
struct root {
    /* The mount's id, which differs between mount namespaces. 0 if unknown, as before Linux 5.8. */
    uint64_t mount;
    uint64_t inode;
    bool is_chroot; /* the root is not the top folder of its mount */
};

/*
 * An allowance is a limit or a priority that a process may be unable to raise again once it has
 * been lowered. A higher value is always less restrictive.
 */
enum allowance {
    /* All but the priority are hard rlimits, each capped at the most that a daemon can use. */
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
    uint64_t stack_size; /* the soft limit on the stack */
    const char *preload; /* LD_PRELOAD, or null */
    bool is_audited;     /* LD_AUDIT is set */
};

struct process_context process_context_of_self(void);

void process_context_encode(struct buf *out, const struct process_context *process_context);
struct process_context process_context_decode(struct wire_reader *reader);

bool process_context_shares_root(const struct process_context *a, const struct process_context *b);

/*
 * Returns whether a daemon started in the context `a` would serve every client better than one
 * started in `b`. The relation has no cycles, so clients cannot keep replacing each other's
 * daemons.
 */
bool process_context_is_less_restricted(const struct process_context *a,
                                        const struct process_context *b);

/*
 * Returns whether `client` has a higher stack, memory or CPU time limit than the daemon's workers.
 * If so, a compile that crashed in a worker may succeed under the client's limits.
 */
bool process_context_allows_more(const struct process_context *client,
                                 const struct process_context *daemon);

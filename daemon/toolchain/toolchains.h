/*
 * Remembers the toolchains that clients have named. Identifying a toolchain means hashing its
 * files, so it is done on a thread, and is repeated only when one of the files changes.
 */
#pragma once

#include "daemon/toolchain/identity.h"

struct toolchain {
    struct identity identity; /* valid only once `is_ready` is set */
    bool is_ready;

    struct arena arena;
    struct slice key;
    struct toolchain_ref ref;
    const char *preload;
    size_t references;
    unsigned attempts;
    uint64_t found_ms;
    uint64_t checked_us; /* when the last check began that found its files unchanged */
    struct list waiters;
    struct list link;
    uv_work_t work;
};

/*
 * A callback for toolchain_when_ready(). Embed this struct in a struct of your own. To stop
 * waiting, remove `link` from its list.
 */
struct toolchain_waiter {
    void (*on_ready)(struct toolchain_waiter *waiter);
    struct list link;
};

struct toolchains {
    uv_loop_t *loop;
    struct list all; /* the most recently used first */
    size_t count;
};

void toolchains_init(struct toolchains *toolchains, uv_loop_t *loop);
void toolchains_close(struct toolchains *toolchains);

/*
 * Returns the toolchain as it was on disk at some moment after `since_us`, a time from
 * clock_now_us(). Requests that were read together can thus share one check of the toolchain's
 * files. The caller owns a reference to the result.
 */
struct toolchain *toolchains_get(struct toolchains *toolchains, const struct toolchain_ref *ref,
                                 uint64_t since_us);

/*
 * Works like toolchains_get(), for a client whose LD_PRELOAD is `preload`, which may be null. It
 * always checks the files.
 */
struct toolchain *toolchains_get_preloaded(struct toolchains *toolchains,
                                           const struct toolchain_ref *ref, const char *preload);

/* Calls the waiter once the toolchain is ready, which may be within this call. */
void toolchain_when_ready(struct toolchain *toolchain, struct toolchain_waiter *waiter);

void toolchain_release(struct toolchain *toolchain);

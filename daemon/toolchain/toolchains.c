#include "daemon/toolchain/toolchains.h"

#include "proto/platform/clock.h"
#include "proto/platform/log.h"

#include <stdlib.h>

enum {
    MAX_REMEMBERED = 64,
    /* How long an identity is used if a temporary fault may have affected it. */
    PROVISIONAL_MS = 1000,
    MAX_ATTEMPTS = 10,    /* the most attempts to identify a toolchain whose files keep changing */
    REPLACEMENT_MS = 200, /* how long an installer is given to finish replacing a file */
};

void toolchains_init(struct toolchains *toolchains, uv_loop_t *loop)
{
    *toolchains = (struct toolchains){.loop = loop};
    list_init(&toolchains->all);
}

void toolchain_release(struct toolchain *toolchain)
{
    if (--toolchain->references > 0)
        return;
    identity_close(&toolchain->identity);
    arena_close(&toolchain->arena);
    free(toolchain);
}

static void keep_latest(struct toolchains *toolchains, size_t keep)
{
    for (; toolchains->count > keep; toolchains->count--)
        toolchain_release(CONTAINER_OF(list_pop(&toolchains->all), struct toolchain, link));
}

void toolchains_close(struct toolchains *toolchains)
{
    keep_latest(toolchains, 0);
}

/*
 * Returns whether an unusable toolchain may be in the middle of an update. A file that is being
 * replaced is missing or truncated for a moment.
 */
static bool may_be_half_replaced(const struct toolchain *toolchain)
{
    const struct identity *identity = &toolchain->identity;
    if (identity->mode != MODE_UNUSABLE)
        return false;
    for (size_t i = 0; i < identity->watches.count; i++) {
        const uint64_t changed_ms = identity->watches.items[i].stamp.changed_ns / 1000000;
        if (clock_wall_ms() - changed_ms < REPLACEMENT_MS)
            return true;
    }
    return !hash_equal(identity->stamp, toolchain->ref.stamp);
}

static void identify(uv_work_t *work)
{
    struct toolchain *toolchain = CONTAINER_OF(work, struct toolchain, work);
    identity_init(&toolchain->identity, &toolchain->ref, toolchain->preload);
    if (may_be_half_replaced(toolchain))
        clock_sleep_ms(REPLACEMENT_MS);
}

static void after_identify(uv_work_t *work, int status)
{
    (void)status;
    struct toolchain *toolchain = CONTAINER_OF(work, struct toolchain, work);
    const struct identity *identity = &toolchain->identity;
    /*
     * If a file changed while it was being hashed, identify the toolchain again. Requests that
     * arrived after the change must not get the old identity.
     */
    if (!identity_is_current(identity) && ++toolchain->attempts < MAX_ATTEMPTS) {
        identity_close(&toolchain->identity);
        uv_queue_work(work->loop, work, identify, after_identify);
        return;
    }
    log_printf("toolchain %s: %s", identity->name,
               identity->limitation != NULL ? identity->limitation : "resident");
    toolchain->is_ready = true;
    toolchain->found_ms = uv_now(work->loop);
    while (!list_is_empty(&toolchain->waiters)) {
        struct toolchain_waiter *waiter =
            CONTAINER_OF(list_shift(&toolchain->waiters), struct toolchain_waiter, link);
        waiter->on_ready(waiter);
    }
    toolchain_release(toolchain);
}

/*
 * Creates a toolchain and identifies it on a thread. The list holds one of its two references, and
 * the thread holds the other.
 */
static struct toolchain *start_identifying(struct toolchains *toolchains, struct slice key)
{
    struct toolchain *toolchain = MEM_NEW(struct toolchain);
    toolchain->key = arena_copy(&toolchain->arena, key);
    struct wire_reader reader = {.rest = toolchain->key};
    toolchain->ref = toolchain_ref_decode(&reader);
    toolchain->preload = wire_get_optional_text(&reader);
    toolchain->references = 2;
    list_init(&toolchain->waiters);
    uv_queue_work(toolchains->loop, &toolchain->work, identify, after_identify);
    return toolchain;
}

static bool is_stale(struct toolchain *toolchain, uint64_t now_ms, uint64_t since_us)
{
    if (!toolchain->is_ready || toolchain->checked_us > since_us)
        return false;
    const uint64_t started_us = clock_now_us();
    if ((toolchain->identity.is_provisional && now_ms - toolchain->found_ms > PROVISIONAL_MS) ||
        !identity_is_current(&toolchain->identity))
        return true;
    toolchain->checked_us = started_us;
    return false;
}

/*
 * Returns the newest toolchain for `key`, or null if there is none or it is stale. A stale
 * toolchain stays in the list, but behind its successor, so it is not found again.
 */
static struct toolchain *find(const struct toolchains *toolchains, struct slice key,
                              uint64_t since_us)
{
    LIST_EACH (link, &toolchains->all) {
        struct toolchain *toolchain = CONTAINER_OF(link, struct toolchain, link);
        if (slice_equal(toolchain->key, key))
            return is_stale(toolchain, uv_now(toolchains->loop), since_us) ? NULL : toolchain;
    }
    return NULL;
}

static struct toolchain *get(struct toolchains *toolchains, const struct toolchain_ref *ref,
                             const char *preload, uint64_t since_us)
{
    struct buf key = {0};
    toolchain_ref_encode(&key, ref);
    wire_put_text(&key, preload);
    struct toolchain *toolchain = find(toolchains, buf_slice(&key), since_us);
    if (toolchain != NULL) {
        list_remove(&toolchain->link);
    } else {
        keep_latest(toolchains, MAX_REMEMBERED);
        toolchain = start_identifying(toolchains, buf_slice(&key));
        toolchains->count++;
    }
    buf_close(&key);
    list_prepend(&toolchains->all, &toolchain->link);
    toolchain->references++;
    return toolchain;
}

struct toolchain *toolchains_get(struct toolchains *toolchains, const struct toolchain_ref *ref,
                                 uint64_t since_us)
{
    return get(toolchains, ref, NULL, since_us);
}

struct toolchain *toolchains_get_preloaded(struct toolchains *toolchains,
                                           const struct toolchain_ref *ref, const char *preload)
{
    return get(toolchains, ref, preload, clock_now_us());
}

void toolchain_when_ready(struct toolchain *toolchain, struct toolchain_waiter *waiter)
{
    list_init(&waiter->link);
    if (toolchain->is_ready)
        waiter->on_ready(waiter);
    else
        list_append(&toolchain->waiters, &waiter->link);
}

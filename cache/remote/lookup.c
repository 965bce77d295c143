#include "cache/remote/lookup.h"

#include "cache/remote/envelope.h"
#include "proto/base/clock.h"

#include <stdlib.h>

enum {
    THREADS = TRANSFER_POOL_MAX_THREADS,
    FAST_LATENCY_MS = 10, /* a slower remote has no head start of its own */
    MIN_HEAD_START_MS = 5,
    STREAM_GAP_MS = 15, /* hits that come closer than this outrun the compiler */
    CHECK_INTERVAL_MS = 2,
};

static const double HITTING = 0.5;
static const double WEIGHT_OF_LATEST = 0.1;

struct download {
    struct transfer transfer;
    struct lookups *lookups;
    struct lookup *lookup; /* null once cancelled */
    atomic_bool is_cancelled;
    struct list held_link;
    uint64_t started_ms;
    struct remote_keys keys;

    /* The thread's. */
    struct arena arena;
    bool has_run;
    bool is_spelled;
    bool is_hit;
    bool is_denied;
    struct entry entry;
    const char *cause;
    uint64_t duration_us;
};

static double blend(double average, double latest)
{
    return average + WEIGHT_OF_LATEST * (latest - average);
}

static bool fetch(struct download *download, struct backend *backend)
{
    const struct sha256 *key =
        download->is_spelled ? &download->keys.spelled : &download->keys.plain;
    struct backend_call call = {.arena = &download->arena};
    call.name = hash_hex(&download->arena, SLICE_OVER(*key));
    const enum backend_status answer = backend->get(backend, &call);
    if (answer != BACKEND_DONE) {
        download->is_denied = answer == BACKEND_DENIED;
        download->cause = call.cause;
        return false;
    }
    const enum envelope_status status =
        envelope_open(&download->arena, key, call.body, &download->entry);
    if (status == ENVELOPE_DAMAGED)
        download->cause = "an entry is damaged";
    else if (status == ENVELOPE_OTHER_KEY)
        download->cause = "an entry belongs to another key";
    return status == ENVELOPE_SOUND;
}

static void run(struct transfer *transfer, struct backend *backend)
{
    struct download *download = CONTAINER_OF(transfer, struct download, transfer);
    if (download->is_cancelled)
        return;
    const uint64_t started_us = clock_now_us();
    download->has_run = true;
    download->is_hit = fetch(download, backend);
    if (download->is_hit && download->entry.record.size == 0 && !download->is_spelled) {
        download->is_spelled = true;
        download->is_hit = fetch(download, backend);
    }
    download->duration_us = clock_now_us() - started_us;
}

static void learn(struct lookups *lookups, const struct download *download)
{
    const uint64_t now_ms = uv_now(lookups->timer.loop);
    lookups->hits += download->is_hit;
    lookups->hit_rate = blend(lookups->hit_rate, download->is_hit);
    lookups->latency_ms = blend(lookups->latency_ms, (double)download->duration_us / 1000);
    if (download->is_hit && download->lookup != NULL)
        lookups->last_useful_hit_ms = now_ms;
    if (download->is_denied) {
        lookups->denials++;
        lookups->observer->on_denial(lookups->observer);
    }
    if (download->cause == NULL) {
        health_note_success(&lookups->health);
        return;
    }
    health_note_error(&lookups->health, download->cause, now_ms);
    lookups->observer->on_error(lookups->observer, download->cause);
    if (health_is_backing_off(&lookups->health, now_ms))
        transfer_pool_drop_waiting(&lookups->pool);
}

static void done(struct transfer *transfer)
{
    struct download *download = CONTAINER_OF(transfer, struct download, transfer);
    struct lookup *lookup = download->lookup;
    if (download->has_run && !download->lookups->pool.is_stopping)
        learn(download->lookups, download);
    if (lookup != NULL) {
        lookup_cancel(lookup);
        lookup->on_end(lookup, download->is_hit ? &download->entry : NULL);
    }
    arena_close(&download->arena);
    free(download);
}

static bool is_worth_waiting(const struct lookups *lookups, const struct download *download)
{
    const uint64_t now_ms = uv_now(lookups->timer.loop);
    const double waited_ms = (double)(now_ms - download->started_ms);
    const bool is_due = lookups->latency_ms <= FAST_LATENCY_MS &&
                        waited_ms < MIN_HEAD_START_MS + 2 * lookups->latency_ms;
    const bool is_streaming = now_ms - lookups->last_useful_hit_ms < STREAM_GAP_MS;
    return lookups->hit_rate >= HITTING && (is_due || is_streaming);
}

static void release_overdue(uv_timer_t *timer)
{
    struct lookups *lookups = CONTAINER_OF(timer, struct lookups, timer);
    /* Being late counts as a miss, but only once for all that are late together. */
    bool has_counted = false;
    while (!list_is_empty(&lookups->held)) {
        struct download *oldest = CONTAINER_OF(lookups->held.next, struct download, held_link);
        if (is_worth_waiting(lookups, oldest))
            return;
        list_remove(&oldest->held_link);
        if (!has_counted)
            lookups->hit_rate = blend(lookups->hit_rate, 0);
        has_counted = true;
        oldest->lookup->on_slow(oldest->lookup);
    }
    uv_timer_stop(timer);
}

void lookups_init(struct lookups *lookups, uv_loop_t *loop, const struct remote_config *config,
                  struct remote_observer *observer)
{
    /* A remote that is new gets the benefit of the doubt. */
    *lookups = (struct lookups){.observer = observer, .hit_rate = 1, .latency_ms = FAST_LATENCY_MS};
    list_init(&lookups->held);
    transfer_pool_init(&lookups->pool, loop, config, THREADS);
    uv_timer_init(loop, &lookups->timer);
}

void lookups_close(struct lookups *lookups)
{
    transfer_pool_close(&lookups->pool);
    uv_close((uv_handle_t *)&lookups->timer, NULL);
}

bool lookup_start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled)
{
    const uint64_t now_ms = uv_now(lookups->timer.loop);
    if (health_is_backing_off(&lookups->health, now_ms))
        return false;
    struct download *download = MEM_NEW(struct download);
    *download = (struct download){
        .transfer = {.run = run, .done = done},
        .lookups = lookups,
        .lookup = lookup,
        .started_ms = now_ms,
        .keys = *keys,
        .is_spelled = is_spelled,
    };
    lookup->download = download;
    list_init(&download->held_link);
    transfer_pool_submit(&lookups->pool, &download->transfer);

    if (!is_worth_waiting(lookups, download))
        return false;
    list_append(&lookups->held, &download->held_link);
    if (!uv_is_active((uv_handle_t *)&lookups->timer))
        uv_timer_start(&lookups->timer, release_overdue, CHECK_INTERVAL_MS, CHECK_INTERVAL_MS);
    return true;
}

void lookup_cancel(struct lookup *lookup)
{
    struct download *download = lookup->download;
    if (download == NULL)
        return;
    download->is_cancelled = true;
    download->lookup = NULL;
    list_remove(&download->held_link);
    lookup->download = NULL;
}

#include "cache/remote/lookup.h"

#include "cache/remote/envelope.h"
#include "proto/base/moving_average.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* If the latency is higher than this, compiles are deferred only while hits arrive steadily. */
    FAST_LATENCY_MS = 10,
    AVERAGE_PARTS = 10,
    MIN_DEFERRAL_MS = 5,
    /* If hits arrive less than this far apart, waiting for them is faster than compiling. */
    STREAM_GAP_MS = 15,
};

static const double MIN_HIT_RATE = 0.5;

struct download {
    struct transfer transfer;
    struct lookups *lookups;
    struct lookup *lookup; /* null once the look-up is cancelled */
    atomic_bool is_cancelled;
    struct list deferring_link;
    uint64_t started_ms;
    struct remote_keys keys;
    bool is_link;

    /*
     * The transfer's thread writes these members, and the event loop reads them once the transfer
     * is done.
     */
    struct arena arena;
    bool has_run;
    bool is_spelled;
    bool is_hit;
    bool is_denied;
    struct entry entry;
    const char *cause;
};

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
        envelope_decode(&download->arena, key, call.body, &download->entry);
    if (status == ENVELOPE_DAMAGED)
        download->cause = "an entry is damaged";
    else if (status == ENVELOPE_OTHER_KEY)
        download->cause = "an entry belongs to another key";
    return status == ENVELOPE_VALID;
}

static bool follow_link(struct download *download, struct backend *backend)
{
    struct sha256 *key = &download->keys.plain;
    if (download->entry.record.size != sizeof *key || download->is_cancelled)
        return false;
    memcpy(key, download->entry.record.data, sizeof *key);
    return fetch(download, backend);
}

static void run(struct transfer *transfer, struct backend *backend)
{
    struct download *download = CONTAINER_OF(transfer, struct download, transfer);
    if (download->is_cancelled)
        return;
    download->has_run = true;
    download->is_hit = fetch(download, backend);
    if (download->is_link) {
        download->is_hit = download->is_hit && follow_link(download, backend);
        return;
    }
    /* A marker says that the result is under the spelled key. */
    if (download->is_hit && download->entry.record.size == 0 && !download->is_spelled) {
        download->is_spelled = true;
        download->is_hit = fetch(download, backend);
    }
}

static void update_statistics(struct lookups *lookups, const struct download *download)
{
    const uint64_t now_ms = lookups->driver->now_ms(lookups);
    lookups->hits += download->is_hit;
    /*
     * A link is looked up only after a miss that has already lowered the hit rate. So a hit through
     * a link counts twice, to offset that miss, and a miss does not count again.
     */
    for (int count = download->is_link ? 2 * download->is_hit : 1; count > 0; count--)
        lookups->hit_rate = moving_average(lookups->hit_rate, download->is_hit, AVERAGE_PARTS);
    lookups->latency_ms = moving_average(
        lookups->latency_ms, (double)download->transfer.duration_us / 1000, AVERAGE_PARTS);
    if (download->is_hit && download->lookup != NULL)
        lookups->last_useful_hit_ms = now_ms;
    if (download->is_denied && !download->is_link) {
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
        lookups->driver->drop_waiting(lookups);
}

static void done(struct transfer *transfer)
{
    struct download *download = CONTAINER_OF(transfer, struct download, transfer);
    struct lookup *lookup = download->lookup;
    if (download->has_run && !download->lookups->is_closing)
        update_statistics(download->lookups, download);
    if (lookup != NULL) {
        lookup_cancel(lookup);
        lookup->on_end(lookup, download->is_hit ? &download->entry : NULL);
    }
    arena_close(&download->arena);
    free(download);
}

static bool is_worth_waiting(const struct lookups *lookups, const struct download *download)
{
    const uint64_t now_ms = lookups->driver->now_ms(lookups);
    const double waited_ms = (double)(now_ms - download->started_ms);
    const bool is_due = lookups->latency_ms <= (double)FAST_LATENCY_MS &&
                        waited_ms < (double)MIN_DEFERRAL_MS + 2 * lookups->latency_ms;
    const bool is_streaming = now_ms - lookups->last_useful_hit_ms < STREAM_GAP_MS;
    return lookups->hit_rate >= MIN_HIT_RATE && (is_due || is_streaming);
}

bool lookups_tick(struct lookups *lookups)
{
    /* A late answer lowers the hit rate as a miss does, but at most once in each tick. */
    bool has_counted = false;
    while (!list_is_empty(&lookups->deferring)) {
        struct download *oldest =
            CONTAINER_OF(lookups->deferring.next, struct download, deferring_link);
        if (is_worth_waiting(lookups, oldest))
            return true;
        list_remove(&oldest->deferring_link);
        if (!has_counted)
            lookups->hit_rate = moving_average(lookups->hit_rate, 0, AVERAGE_PARTS);
        has_counted = true;
        oldest->lookup->on_slow(oldest->lookup);
    }
    return false;
}

void lookups_init(struct lookups *lookups, const struct lookup_driver *driver,
                  struct remote_observer *observer)
{
    /* Until a remote has answered, assume that it is fast and that it hits. */
    *lookups = (struct lookups){
        .driver = driver, .observer = observer, .hit_rate = 1, .latency_ms = FAST_LATENCY_MS};
    list_init(&lookups->deferring);
}

static bool start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled)
{
    const uint64_t now_ms = lookups->driver->now_ms(lookups);
    if (health_is_backing_off(&lookups->health, now_ms))
        return false;
    struct download *download = MEM_NEW(struct download);
    *download = (struct download){
        .transfer = {.run = run, .done = done},
        .lookups = lookups,
        .lookup = lookup,
        .started_ms = now_ms,
        .keys = *keys,
        .is_link = lookup->is_link,
        .is_spelled = is_spelled,
    };
    lookup->download = download;
    list_init(&download->deferring_link);
    lookups->driver->submit(lookups, &download->transfer);

    if (!is_worth_waiting(lookups, download))
        return false;
    list_append(&lookups->deferring, &download->deferring_link);
    lookups->driver->start_ticking(lookups);
    return true;
}

bool lookup_start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled)
{
    lookup->is_link = false;
    return start(lookups, lookup, keys, is_spelled);
}

bool lookup_start_link(struct lookups *lookups, struct lookup *lookup, const struct sha256 *key)
{
    lookup->is_link = true;
    return lookups->health.errors_in_a_row == 0 && !lookups->is_closing &&
           start(lookups, lookup, &(struct remote_keys){.plain = *key}, false);
}

void lookup_cancel(struct lookup *lookup)
{
    struct download *download = lookup->download;
    if (download == NULL)
        return;
    download->is_cancelled = true;
    download->lookup = NULL;
    list_remove(&download->deferring_link);
    lookup->download = NULL;
}

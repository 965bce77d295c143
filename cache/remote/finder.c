#include "cache/remote/finder.h"

#include "cache/remote/envelope.h"
#include "proto/base/clock.h"

#include <stdlib.h>

enum {
    THREADS = LANE_MAX_THREADS,
    FAST_LATENCY_MS = 10, /* a slower remote has no head start of its own */
    MIN_HEAD_START_MS = 5,
    STREAM_GAP_MS = 15, /* hits that come closer than this outrun the compiler */
    CHECK_INTERVAL_MS = 2,
};

static const double HITTING = 0.5;
static const double WEIGHT_OF_LATEST = 0.1;

struct lookup {
    struct errand errand;
    struct finder *finder;
    struct search *search; /* null once cancelled */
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

static bool fetch(struct lookup *lookup, struct backend *backend)
{
    const struct sha256 *key = lookup->is_spelled ? &lookup->keys.spelled : &lookup->keys.plain;
    struct transfer transfer = {.arena = &lookup->arena};
    transfer.name = hash_hex(&lookup->arena, SLICE_OVER(*key));
    const enum backend_status answer = backend->get(backend, &transfer);
    if (answer != BACKEND_DONE) {
        lookup->is_denied = answer == BACKEND_DENIED;
        lookup->cause = transfer.cause;
        return false;
    }
    const enum envelope_status status =
        envelope_open(&lookup->arena, key, transfer.body, &lookup->entry);
    if (status == ENVELOPE_DAMAGED)
        lookup->cause = "an entry is damaged";
    else if (status == ENVELOPE_OTHER_KEY)
        lookup->cause = "an entry belongs to another key";
    return status == ENVELOPE_SOUND;
}

static void run(struct errand *errand, struct backend *backend)
{
    struct lookup *lookup = CONTAINER_OF(errand, struct lookup, errand);
    if (lookup->is_cancelled)
        return;
    const uint64_t started_us = clock_now_us();
    lookup->has_run = true;
    lookup->is_hit = fetch(lookup, backend);
    if (lookup->is_hit && lookup->entry.record.size == 0 && !lookup->is_spelled) {
        lookup->is_spelled = true;
        lookup->is_hit = fetch(lookup, backend);
    }
    lookup->duration_us = clock_now_us() - started_us;
}

static void learn(struct finder *finder, const struct lookup *lookup)
{
    const uint64_t now_ms = uv_now(finder->timer.loop);
    finder->hits += lookup->is_hit;
    finder->hit_rate = blend(finder->hit_rate, lookup->is_hit);
    finder->latency_ms = blend(finder->latency_ms, (double)lookup->duration_us / 1000);
    if (lookup->is_hit && lookup->search != NULL)
        finder->last_useful_hit_ms = now_ms;
    if (lookup->is_denied) {
        finder->denials++;
        finder->observer->on_denial(finder->observer);
    }
    if (lookup->cause == NULL) {
        health_note_success(&finder->health);
        return;
    }
    health_note_error(&finder->health, lookup->cause, now_ms);
    finder->observer->on_error(finder->observer, lookup->cause);
    if (health_is_backing_off(&finder->health, now_ms))
        lane_drop_waiting(&finder->lane);
}

static void done(struct errand *errand)
{
    struct lookup *lookup = CONTAINER_OF(errand, struct lookup, errand);
    struct search *search = lookup->search;
    if (lookup->has_run && !lookup->finder->lane.is_stopping)
        learn(lookup->finder, lookup);
    if (search != NULL) {
        search_cancel(search);
        search->on_end(search, lookup->is_hit ? &lookup->entry : NULL);
    }
    arena_close(&lookup->arena);
    free(lookup);
}

static bool is_worth_waiting(const struct finder *finder, const struct lookup *lookup)
{
    const uint64_t now_ms = uv_now(finder->timer.loop);
    const double waited_ms = (double)(now_ms - lookup->started_ms);
    const bool is_due = finder->latency_ms <= FAST_LATENCY_MS &&
                        waited_ms < MIN_HEAD_START_MS + 2 * finder->latency_ms;
    const bool is_streaming = now_ms - finder->last_useful_hit_ms < STREAM_GAP_MS;
    return finder->hit_rate >= HITTING && (is_due || is_streaming);
}

static void release_overdue(uv_timer_t *timer)
{
    struct finder *finder = CONTAINER_OF(timer, struct finder, timer);
    /* Being late counts as a miss, but only once for all that are late together. */
    bool has_counted = false;
    while (!list_is_empty(&finder->held)) {
        struct lookup *oldest = CONTAINER_OF(finder->held.next, struct lookup, held_link);
        if (is_worth_waiting(finder, oldest))
            return;
        list_remove(&oldest->held_link);
        if (!has_counted)
            finder->hit_rate = blend(finder->hit_rate, 0);
        has_counted = true;
        oldest->search->on_slow(oldest->search);
    }
    uv_timer_stop(timer);
}

void finder_init(struct finder *finder, uv_loop_t *loop, const struct remote_config *config,
                 struct remote_observer *observer)
{
    /* A remote that is new gets the benefit of the doubt. */
    *finder = (struct finder){.observer = observer, .hit_rate = 1, .latency_ms = FAST_LATENCY_MS};
    list_init(&finder->held);
    lane_init(&finder->lane, loop, config, THREADS);
    uv_timer_init(loop, &finder->timer);
}

void finder_close(struct finder *finder)
{
    lane_close(&finder->lane);
    uv_close((uv_handle_t *)&finder->timer, NULL);
}

bool finder_start(struct finder *finder, struct search *search, const struct remote_keys *keys,
                  bool is_spelled)
{
    const uint64_t now_ms = uv_now(finder->timer.loop);
    if (health_is_backing_off(&finder->health, now_ms))
        return false;
    struct lookup *lookup = MEM_NEW(struct lookup);
    *lookup = (struct lookup){
        .errand = {.run = run, .done = done},
        .finder = finder,
        .search = search,
        .started_ms = now_ms,
        .keys = *keys,
        .is_spelled = is_spelled,
    };
    search->lookup = lookup;
    list_init(&lookup->held_link);
    lane_submit(&finder->lane, &lookup->errand);

    if (!is_worth_waiting(finder, lookup))
        return false;
    list_append(&finder->held, &lookup->held_link);
    if (!uv_is_active((uv_handle_t *)&finder->timer))
        uv_timer_start(&finder->timer, release_overdue, CHECK_INTERVAL_MS, CHECK_INTERVAL_MS);
    return true;
}

void search_cancel(struct search *search)
{
    struct lookup *lookup = search->lookup;
    if (lookup == NULL)
        return;
    lookup->is_cancelled = true;
    lookup->search = NULL;
    list_remove(&lookup->held_link);
    search->lookup = NULL;
}

/*
 * Looks results up in a team cache, and decides how long one is worth waiting for.
 *
 * A resident compile takes some 25 ms, so waiting can cost more than compiling. A remote gets a
 * head start only while it is hitting, and either answers fast or keeps the hits coming.
 */
#pragma once

#include "cache/entries.h"
#include "cache/remote/health.h"
#include "cache/remote/transfer_pool.h"
#include "cache/sha256.h"

struct remote_keys {
    struct sha256 plain;
    struct sha256 spelled;
};

/* The caller's side of a look-up. Embed it in a struct of your own. */
struct lookup {
    /* The head start is over, and the look-up goes on. At most once. */
    void (*on_slow)(struct lookup *lookup);
    /* The look-up has ended. `entry` is null on a miss, and lasts for the call. */
    void (*on_end)(struct lookup *lookup, const struct entry *entry);
    struct download *download; /* null unless it is under way */
};

struct lookups {
    struct transfer_pool pool;
    struct health health;
    struct remote_observer *observer;
    uint64_t hits;
    uint64_t denials;  /* misses that may be a lack of rights */
    double hit_rate;   /* of late */
    double latency_ms; /* of late */
    uint64_t last_useful_hit_ms;
    struct list held; /* the look-ups that are in their head start */
    uv_timer_t timer;
};

void lookups_init(struct lookups *lookups, uv_loop_t *loop, const struct remote_config *config,
                  struct remote_observer *observer);

/* Every lookup has ended or been cancelled. */
void lookups_close(struct lookups *lookups);

/*
 * Starts a look-up, unless the remote is being backed off from. Returns whether it has a head
 * start: the caller should wait for a callback before it compiles.
 */
bool lookup_start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled);

/* No callback follows. Does nothing if the lookup is not under way. */
void lookup_cancel(struct lookup *lookup);

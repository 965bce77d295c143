/*
 * Looks results up in a team cache, and decides how long one is worth waiting for.
 *
 * A resident compile takes some 25 ms, so waiting can cost more than compiling. A look-up defers
 * its request's compile only while most recent look-ups hit, and the remote either answers fast or
 * delivers hits in a steady stream. Otherwise both run, and the first answer is taken.
 */
#pragma once

#include "cache/entries.h"
#include "cache/remote/health.h"
#include "cache/remote/transfer_pool.h"
#include "cache/sha256.h"

/* A request's two keys (proto/key.h), as a team cache knows them. */
struct remote_keys {
    struct sha256 plain;
    struct sha256 spelled;
};

/* The caller's side of a look-up. Embed it in a struct of your own. */
struct lookup {
    /* The deferred compile should start now, while the look-up goes on. Called at most once. */
    void (*on_slow)(struct lookup *lookup);
    /* The look-up has ended. `entry` is null on a miss, and lasts for the call. */
    void (*on_end)(struct lookup *lookup, const struct entry *entry);
    struct download *download; /* null unless it is under way */
};

enum { LOOKUP_TICK_MS = 2 };

struct lookups;

/* The clock, timer and transfer pool that look-ups run on. The unit test has fakes. */
struct lookup_driver {
    uint64_t (*now_ms)(const struct lookups *lookups);
    void (*submit)(struct lookups *lookups, struct transfer *transfer);
    void (*drop_waiting)(struct lookups *lookups);
    /* From now on, calls lookups_tick() every LOOKUP_TICK_MS, until that returns false. */
    void (*start_ticking)(struct lookups *lookups);
};

/* All look-ups in one remote, and what they have shown of it. */
struct lookups {
    const struct lookup_driver *driver;
    struct health health;
    struct remote_observer *observer;
    uint64_t hits;
    uint64_t denials;            /* misses that may be a lack of rights */
    double hit_rate;             /* a moving average */
    double latency_ms;           /* a moving average */
    uint64_t last_useful_hit_ms; /* of a look-up that was not cancelled */
    struct list deferring;       /* the look-ups whose compiles are deferred, oldest first */
    bool is_closing; /* set it before cutting transfers short, so that they count as no errors */
};

void lookups_init(struct lookups *lookups, const struct lookup_driver *driver,
                  struct remote_observer *observer);

/* Calls on_slow for the look-ups that are overdue. Returns whether any still defers a compile. */
bool lookups_tick(struct lookups *lookups);

/*
 * Starts a look-up, unless the remote is being backed off from. Returns whether the caller should
 * defer its compile until a callback. `is_spelled` skips the plain key.
 */
bool lookup_start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled);

/* No callback follows. Does nothing if the lookup is not under way. */
void lookup_cancel(struct lookup *lookup);

/*
 * Looks results up in a team cache, and decides how long a look-up is worth waiting for.
 *
 * A resident compile takes about 25 ms, so waiting can cost more than compiling. A look-up defers
 * its request's compile only while at least half of the recent look-ups have hit, and the remote
 * either answers quickly or delivers hits in a steady stream. Otherwise the look-up and the compile
 * run side by side, and the first answer is used.
 */
#pragma once

#include "cache/entries.h"
#include "cache/remote/health.h"
#include "cache/remote/transfer_pool.h"
#include "cache/sha256.h"

/* A request's two keys (see proto/key.h), in the SHA-256 form that a team cache uses. */
struct remote_keys {
    struct sha256 plain;
    struct sha256 spelled;
};

/* The caller's side of a look-up. Embed it in a struct of your own. */
struct lookup {
    /*
     * Tells the caller to start its deferred compile while the look-up goes on. It is called at
     * most once.
     */
    void (*on_slow)(struct lookup *lookup);
    /* The look-up has ended. `entry` is null on a miss, and is valid only during the call. */
    void (*on_end)(struct lookup *lookup, const struct entry *entry);
    bool is_link;              /* lookup_start_link() started the look-up */
    struct download *download; /* null unless the look-up is under way */
};

enum { LOOKUP_TICK_MS = 2 };

struct lookups;

/* The clock, timer and transfer pool that look-ups use. The unit test replaces them with fakes. */
struct lookup_driver {
    uint64_t (*now_ms)(const struct lookups *lookups);
    void (*submit)(struct lookups *lookups, struct transfer *transfer);
    void (*drop_waiting)(struct lookups *lookups);
    /* Starts to call lookups_tick() every LOOKUP_TICK_MS, until that function returns false. */
    void (*start_ticking)(struct lookups *lookups);
};

/* All the look-ups in one team cache, and the statistics on its hits and latency. */
struct lookups {
    const struct lookup_driver *driver;
    struct health health;
    struct remote_observer *observer;
    uint64_t hits;
    uint64_t denials;  /* misses that may have been a lack of permission */
    double hit_rate;   /* a moving average */
    double latency_ms; /* a moving average */
    /* When the last hit arrived for a look-up that had not been cancelled. */
    uint64_t last_useful_hit_ms;
    struct list deferring; /* the look-ups whose compiles are deferred, oldest first */
    /* Set this before cutting transfers short, so that they are not counted as errors. */
    bool is_closing;
};

void lookups_init(struct lookups *lookups, const struct lookup_driver *driver,
                  struct remote_observer *observer);

/* Calls on_slow for each overdue look-up. Returns whether any look-up still defers a compile. */
bool lookups_tick(struct lookups *lookups);

/*
 * Starts a look-up, unless the daemon is backing off from the remote. Returns whether the caller
 * should defer its compile until a callback runs. With `is_spelled`, only the spelled key is tried.
 */
bool lookup_start(struct lookups *lookups, struct lookup *lookup, const struct remote_keys *keys,
                  bool is_spelled);

/*
 * Works like lookup_start(), but for a link: an entry whose record is the key of another entry.
 * `on_end` gets that other entry. Call this function after the request's own look-up has missed.
 * Nothing starts if the last download from the remote failed.
 */
bool lookup_start_link(struct lookups *lookups, struct lookup *lookup, const struct sha256 *key);

/* Cancels a look-up, after which no callback runs. Does nothing if it is not under way. */
void lookup_cancel(struct lookup *lookup);

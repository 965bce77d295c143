/* The counters that `stats` shows. They are saved in the store, so they outlast the daemon. */
#pragma once

#include "cache/history.h"
#include "cache/remote/health.h"
#include "cache/store.h"
#include "proto/program/json.h"

/* These names are stored in the database, and are the fields of `stats --json`. */
#define STAT_NAMES(X)                            \
    X(STAT_HITS, "hits")                         \
    X(STAT_FAILURE_HITS, "failure_hits")         \
    X(STAT_REMOTE_HITS, "remote_hits")           \
    X(STAT_JOINED, "joined")                     \
    X(STAT_DEDUPLICATED, "deduplicated")         \
    X(STAT_MISSES, "misses")                     \
    X(STAT_OPTIMIZER_SKIPS, "optimizer_skips")   \
    X(STAT_FORKED, "forked")                     \
    X(STAT_PASSTHROUGH, "passthrough")           \
    X(STAT_FAILURES, "failures")                 \
    X(STAT_NOT_VALIDATED, "not_validated")       \
    X(STAT_NOT_STORED, "not_stored")             \
    X(STAT_REMOTE_DENIED, "remote_denied")       \
    X(STAT_REMOTE_UPLOADS, "remote_uploads")     \
    X(STAT_REMOTE_ERRORS, "remote_errors")       \
    X(STAT_QUEUE_SENT, "queue_sent")             \
    X(STAT_QUEUE_COMPILES, "queue_compiles")     \
    X(STAT_QUEUE_TAKEN_BACK, "queue_taken_back") \
    X(STAT_QUEUE_CHECKED, "queue_checked")       \
    X(STAT_QUEUE_MISMATCHES, "queue_mismatches") \
    X(STAT_QUEUE_ERRORS, "queue_errors")         \
    X(STAT_COMPILE_US, "compile_microseconds")   \
    X(STAT_SAVED_US, "saved_microseconds")       \
    X(STAT_SINCE_MS, "since_ms")

#define STAT_ENUMERATOR(id, name) id,
enum stat_id { STAT_NAMES(STAT_ENUMERATOR) STAT_COUNT };

struct stats {
    uint64_t values[STAT_COUNT];
    /* Counts by cause, such as why requests were uncached; named "GROUP:CAUSE". */
    struct counters causes;
    struct arena arena;
    bool has_changed;
    struct remote_observer observer;
};

void stats_init(struct stats *stats, struct store *store);
void stats_close(struct stats *stats);

void stats_add(struct stats *stats, enum stat_id id, uint64_t amount);
void stats_add_passthrough(struct stats *stats, const char *reason);
void stats_add_queue_error(struct stats *stats, const char *cause);
void stats_zero(struct stats *stats);

/* Queues a write of the counters to the store, if they have changed. */
void stats_save(struct stats *stats, struct store *store);

void stats_report(const struct stats *stats, json_t *report);

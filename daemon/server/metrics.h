/* Counts what the team server has done since it started, for /metrics, /stats and its page. */
#pragma once

#include "proto/base/buf.h"

enum metric {
    METRIC_HITS,
    METRIC_MISSES,
    METRIC_UPLOADS,
    METRIC_SENT_BYTES,
    METRIC_RECEIVED_BYTES,
    METRIC_UNAUTHORIZED,
    METRIC_REFUSED,
    METRIC_TIMEOUTS,
    /* The metrics above are counters, and those below are gauges. */
    METRIC_ENTRIES,
    METRIC_BYTES,
    METRIC_MAX_SIZE,
    METRIC_CONNECTIONS,
    METRIC_UPTIME,
    METRIC_COUNT,
};

enum { SERIES_LENGTH = 60 };

/* The look-ups of one minute or hour. */
struct period {
    uint64_t number; /* the minutes or hours since 1970 */
    uint64_t hits;
    uint64_t misses;
};

/* A ring buffer of the latest periods. */
struct series {
    struct period periods[SERIES_LENGTH];
};

enum span { SPAN_MINUTE, SPAN_HOUR, SPAN_COUNT };

/* The team server's counters and gauges, and its recent look-ups. Initialize it by zero-filling. */
struct metrics {
    uint64_t values[METRIC_COUNT];
    struct series series[SPAN_COUNT];
};

void metrics_count_lookup(struct metrics *metrics, bool is_hit, uint64_t now_ms);

/* Returns the minute or hour that lies `age` periods before the current one. */
struct period metrics_period(const struct metrics *metrics, enum span span, size_t age,
                             uint64_t now_ms);

/* Returns the share of look-ups that hit, from 0 to 1. */
double metrics_hit_rate(uint64_t hits, uint64_t misses);

void metrics_put_prometheus(struct buf *out, const struct metrics *metrics);
void metrics_put_json(struct buf *out, const struct metrics *metrics);

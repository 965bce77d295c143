#include "daemon/server/metrics.h"

#include "proto/program/json.h"

#include <inttypes.h>

static const uint64_t span_ms[SPAN_COUNT] = {[SPAN_MINUTE] = 60000, [SPAN_HOUR] = 3600000};

static const struct {
    const char *field; /* the name in JSON */
    const char *name;  /* the name for Prometheus */
    const char *help;
} specs[METRIC_COUNT] = {
    [METRIC_HITS] = {"hits", "hits_total", "Look-ups that found an entry."},
    [METRIC_MISSES] = {"misses", "misses_total", "Look-ups that found none."},
    [METRIC_UPLOADS] = {"uploads", "uploads_total", "Entries stored."},
    [METRIC_SENT_BYTES] = {"sent_bytes", "sent_bytes_total", "Bytes of entries sent."},
    [METRIC_RECEIVED_BYTES] = {"received_bytes", "received_bytes_total",
                               "Bytes of entries stored."},
    [METRIC_UNAUTHORIZED] = {"unauthorized", "unauthorized_total",
                             "Requests without the right token."},
    [METRIC_REFUSED] = {"refused", "refused_total",
                        "Transfers refused for their size, or for lack of room."},
    [METRIC_TIMEOUTS] = {"timeouts", "timeouts_total",
                         "Connections closed for being slow or idle."},
    [METRIC_ENTRIES] = {"entries", "entries", "Entries in the store."},
    [METRIC_BYTES] = {"bytes", "size_bytes", "Size of the store on disk."},
    [METRIC_MAX_SIZE] = {"max_size", "max_size_bytes", "Size at which entries are evicted."},
    [METRIC_CONNECTIONS] = {"connections", "connections", "Open connections."},
    [METRIC_UPTIME] = {"uptime_seconds", "uptime_seconds", "Time since the server started."},
};

void metrics_count_lookup(struct metrics *metrics, bool is_hit, uint64_t now_ms)
{
    metrics->values[is_hit ? METRIC_HITS : METRIC_MISSES]++;
    for (enum span span = SPAN_MINUTE; span < SPAN_COUNT; span++) {
        struct period period = metrics_period(metrics, span, 0, now_ms);
        period.hits += is_hit;
        period.misses += !is_hit;
        metrics->series[span].periods[period.number % SERIES_LENGTH] = period;
    }
}

struct period metrics_period(const struct metrics *metrics, enum span span, size_t age,
                             uint64_t now_ms)
{
    const uint64_t number = now_ms / span_ms[span] - age;
    const struct period period = metrics->series[span].periods[number % SERIES_LENGTH];
    return period.number == number ? period : (struct period){.number = number};
}

double metrics_hit_rate(uint64_t hits, uint64_t misses)
{
    return hits > 0 ? (double)hits / (double)(hits + misses) : 0;
}

void metrics_put_prometheus(struct buf *out, const struct metrics *metrics)
{
    for (enum metric metric = METRIC_HITS; metric < METRIC_COUNT; metric++) {
        const char *name = specs[metric].name;
        buf_printf(out, "# HELP shaderd_%s %s\n# TYPE shaderd_%s %s\nshaderd_%s %" PRIu64 "\n",
                   name, specs[metric].help, name, metric < METRIC_ENTRIES ? "counter" : "gauge",
                   name, metrics->values[metric]);
    }
}

void metrics_put_json(struct buf *out, const struct metrics *metrics)
{
    const uint64_t *values = metrics->values;
    json_t *report = json_object();
    json_put_count(report, "requests", values[METRIC_HITS] + values[METRIC_MISSES]);
    json_put_real(report, "hit_rate", metrics_hit_rate(values[METRIC_HITS], values[METRIC_MISSES]));
    for (enum metric metric = METRIC_HITS; metric < METRIC_COUNT; metric++)
        json_put_count(report, specs[metric].field, values[metric]);
    json_write(out, report);
    json_decref(report);
}

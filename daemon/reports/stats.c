#include "daemon/reports/stats.h"

#include "proto/platform/clock.h"

#include <stdlib.h>
#include <string.h>

#define PASSTHROUGH_GROUP "passthrough_reasons"
#define REMOTE_GROUP "remote_error_causes"
#define QUEUE_GROUP "queue_error_causes"

enum { MAX_CAUSES = 100 };

#define STAT_NAME(id, name) [id] = (name),
static const char *const names[STAT_COUNT] = {STAT_NAMES(STAT_NAME)};

struct snapshot {
    struct store_operation operation;
    struct arena arena;
    struct counters counters;
};

static struct counter *find_cause(struct stats *stats, const char *name)
{
    for (size_t i = 0; i < stats->causes.count; i++) {
        if (text_equal(stats->causes.items[i].name, name))
            return &stats->causes.items[i];
    }
    return NULL;
}

static void add_cause(struct stats *stats, const char *group, const char *cause)
{
    struct arena arena = {0};
    const char *name = arena_printf(&arena, "%s:%s", group, cause);
    if (stats->causes.count >= MAX_CAUSES && find_cause(stats, name) == NULL)
        name = arena_printf(&arena, "%s:other", group);
    struct counter *counter = find_cause(stats, name);
    if (counter != NULL)
        counter->value++;
    else
        VEC_PUSH(&stats->arena, &stats->causes,
                 (struct counter){arena_text(&stats->arena, name), 1});
    arena_close(&arena);
}

static void on_remote_error(struct remote_observer *observer, const char *cause)
{
    struct stats *stats = CONTAINER_OF(observer, struct stats, observer);
    stats_add(stats, STAT_REMOTE_ERRORS, 1);
    add_cause(stats, REMOTE_GROUP, cause);
}

static void on_remote_upload(struct remote_observer *observer)
{
    stats_add(CONTAINER_OF(observer, struct stats, observer), STAT_REMOTE_UPLOADS, 1);
}

static void on_remote_denial(struct remote_observer *observer)
{
    stats_add(CONTAINER_OF(observer, struct stats, observer), STAT_REMOTE_DENIED, 1);
}

void stats_zero(struct stats *stats)
{
    arena_close(&stats->arena);
    *stats = (struct stats){.has_changed = true,
                            .observer = {on_remote_error, on_remote_upload, on_remote_denial}};
    stats->values[STAT_SINCE_MS] = clock_wall_ms();
}

void stats_init(struct stats *stats, struct store *store)
{
    *stats = (struct stats){0};
    stats_zero(stats);
    stats->has_changed = false;
    if (!store_is_open(store))
        return;
    const struct counters stored = history_counters(&store->reader, &stats->arena);
    for (size_t i = 0; i < stored.count; i++) {
        size_t id = 0;
        while (id < STAT_COUNT && !text_equal(names[id], stored.items[i].name))
            id++;
        if (id < STAT_COUNT)
            stats->values[id] = stored.items[i].value;
        else
            VEC_PUSH(&stats->arena, &stats->causes, stored.items[i]);
    }
}

void stats_close(struct stats *stats)
{
    arena_close(&stats->arena);
}

void stats_add(struct stats *stats, enum stat_id id, uint64_t amount)
{
    stats->values[id] += amount;
    stats->has_changed = true;
}

void stats_add_passthrough(struct stats *stats, const char *reason)
{
    stats_add(stats, STAT_PASSTHROUGH, 1);
    add_cause(stats, PASSTHROUGH_GROUP, reason);
}

void stats_add_queue_error(struct stats *stats, const char *cause)
{
    stats_add(stats, STAT_QUEUE_ERRORS, 1);
    add_cause(stats, QUEUE_GROUP, cause);
}

static void write_snapshot(struct store_operation *operation, struct db *db)
{
    history_set_counters(db, &CONTAINER_OF(operation, struct snapshot, operation)->counters);
}

static void free_snapshot(struct store_operation *operation)
{
    struct snapshot *snapshot = CONTAINER_OF(operation, struct snapshot, operation);
    arena_close(&snapshot->arena);
    free(snapshot);
}

void stats_save(struct stats *stats, struct store *store)
{
    if (!stats->has_changed)
        return;
    stats->has_changed = false;
    struct snapshot *snapshot = MEM_NEW(struct snapshot);
    struct arena *arena = &snapshot->arena;
    snapshot->operation = (struct store_operation){.run = write_snapshot, .done = free_snapshot};
    for (size_t id = 0; id < STAT_COUNT; id++)
        VEC_PUSH(arena, &snapshot->counters, (struct counter){names[id], stats->values[id]});
    for (size_t i = 0; i < stats->causes.count; i++) {
        const struct counter cause = stats->causes.items[i];
        VEC_PUSH(arena, &snapshot->counters,
                 (struct counter){arena_text(arena, cause.name), cause.value});
    }
    store_write(store, &snapshot->operation);
}

static void report_causes(const struct stats *stats, json_t *report, const char *group)
{
    json_t *causes = json_put_object(report, group);
    for (size_t i = 0; i < stats->causes.count; i++) {
        const char *rest = text_after(stats->causes.items[i].name, group);
        if (rest != NULL && rest[0] == ':')
            json_put_count(causes, rest + 1, stats->causes.items[i].value);
    }
}

void stats_report(const struct stats *stats, json_t *report)
{
    const uint64_t *values = stats->values;
    const uint64_t requests =
        values[STAT_HITS] + values[STAT_JOINED] + values[STAT_MISSES] + values[STAT_PASSTHROUGH];
    json_put_count(report, "requests", requests);
    json_put_real(report, "hit_rate",
                  requests > 0 ? (double)values[STAT_HITS] / (double)requests : 0);
    for (size_t id = 0; id < STAT_COUNT; id++)
        json_put_count(report, names[id], values[id]);
    report_causes(stats, report, PASSTHROUGH_GROUP);
    report_causes(stats, report, REMOTE_GROUP);
    report_causes(stats, report, QUEUE_GROUP);
}

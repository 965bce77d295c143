#include "daemon/reports/query.h"

#include "build_config.h"
#include "cache/maintenance.h"
#include "daemon/reports/explain.h"
#include "proto/base/clock.h"
#include "proto/base/process.h"

#include <stdlib.h>
#include <unistd.h>

/* From store_query() to its `done`, the report is the writing thread's. */
struct open_query {
    struct open_query **slot; /* null once abandoned */
    struct services *services;
    struct channel *channel;
    enum query_kind kind;
    uint32_t limit;
    uint64_t max_size;
    json_t *report;
    struct store_operation operation;
    struct toolchain *toolchain;
    struct toolchain_waiter waiter;
};

static void finish(struct open_query *open_query)
{
    if (open_query->slot != NULL) {
        struct buf *out = &open_query->channel->output;
        const size_t start = frame_begin(out, MESSAGE_REPORT);
        json_write(out, open_query->report);
        frame_end(out, start, 0);
        channel_flush(open_query->channel);
        *open_query->slot = NULL;
    }
    json_decref(open_query->report);
    free(open_query);
}

static void report_failures(struct db *db, uint32_t limit, json_t *list)
{
    struct arena arena = {0};
    const struct failures failures = history_failures(db, &arena, limit);
    for (size_t i = 0; i < failures.count; i++) {
        const struct failure *failure = &failures.items[i];
        json_t *report = json_push_object(list);
        json_put_bytes(report, "kind", failure->kind);
        json_put_bytes(report, "source", failure->source);
        json_put_count(report, "count", failure->count);
        json_put_count(report, "first_ms", failure->first_ms);
        json_put_count(report, "last_ms", failure->last_ms);
        json_put_bytes(report, "message", failure->message);
        json_put_bytes(report, "folder", failure->folder);
        json_put_bytes(report, "command", failure->command);
    }
    arena_close(&arena);
}

static void report_audit(struct db *db, json_t *report)
{
    const bool is_sound = maintenance_check_structure(db);
    const struct entries_audit audit = is_sound ? entries_verify(db) : (struct entries_audit){0};
    json_put_count(report, "checked", audit.checked);
    json_put_count(report, "damaged", audit.damaged);
    json_put_flag(report, "database_damaged", db_is_damaged(db));
}

static void consult_store(struct store_operation *operation, struct db *db)
{
    struct open_query *open_query = CONTAINER_OF(operation, struct open_query, operation);
    json_t *report = open_query->report;
    if (open_query->kind == QUERY_GC || open_query->kind == QUERY_CLEAR) {
        json_put_count(report, "entries_before", entries_count(db));
        json_put_count(report, "bytes_before", maintenance_size(db));
    }
    switch (open_query->kind) {
    case QUERY_COMMIT:
        return;
    case QUERY_FAILURES:
        report_failures(db, open_query->limit, json_object_get(report, "failures"));
        return;
    case QUERY_EXPLAIN:
        explain_misses(db, open_query->limit, json_object_get(report, "misses"));
        return;
    case QUERY_GC:
        maintenance_collect(db, open_query->max_size);
        break;
    case QUERY_CLEAR:
        maintenance_clear(db);
        break;
    case QUERY_VERIFY:
        report_audit(db, report);
        break;
    default:
        break;
    }
    json_put_count(report, "entries", entries_count(db));
    json_put_count(report, "bytes", maintenance_size(db));
}

static void report_store(const struct services *services, json_t *report)
{
    const struct store *store = &services->store;
    json_put_text(report, "dir", services->folder);
    json_put_count(report, "max_size", services->max_size);
    json_put_text(report, "store_problem", store->problem[0] != '\0' ? store->problem : NULL);
}

static void after_store(struct store_operation *operation)
{
    struct open_query *open_query = CONTAINER_OF(operation, struct open_query, operation);
    report_store(open_query->services, open_query->report);
    finish(open_query);
}

static void ask_store(struct open_query *open_query)
{
    struct services *services = open_query->services;
    if (open_query->kind == QUERY_COMMIT)
        stats_save(&services->stats, &services->store);
    if (open_query->kind == QUERY_STATS || open_query->kind == QUERY_ZERO_STATS)
        stats_report(&services->stats, open_query->report);
    if (open_query->kind == QUERY_FAILURES || open_query->kind == QUERY_EXPLAIN) {
        json_put_array(open_query->report,
                       open_query->kind == QUERY_FAILURES ? "failures" : "misses");
    } else {
        json_put_count(open_query->report, "entries", 0);
        json_put_count(open_query->report, "bytes", 0);
    }
    open_query->max_size = services->max_size;
    open_query->operation = (struct store_operation){.run = consult_store, .done = after_store};
    store_query(&services->store, &open_query->operation);
}

static void report_remote(const struct remote *remote, uint64_t now_ms, json_t *report)
{
    struct arena arena = {0};
    const struct health *reads = &remote->lookups.health;
    const struct health *writes = &remote->uploader.health;
    json_put_text(report, "url", settings_redact_url(&arena, remote->config.url));
    json_put_flag(report, "read_only", remote->config.is_read_only);
    json_put_count(report, "hits", remote->lookups.hits);
    json_put_count(report, "denied", remote->lookups.denials);
    json_put_count(report, "uploads", writes->successes);
    json_put_count(report, "uploads_pending", uploader_pending(&remote->uploader));
    json_put_count(report, "errors", reads->errors + writes->errors);
    json_put_text(report, "last_read_error", reads->errors > 0 ? reads->last_error : NULL);
    json_put_text(report, "last_upload_error", writes->errors > 0 ? writes->last_error : NULL);
    json_put_flag(report, "backing_off", health_is_backing_off(reads, now_ms));
    arena_close(&arena);
}

static void report_status(struct services *services, json_t *report)
{
    struct scheduler *scheduler = &services->scheduler;
    json_put_flag(report, "running", true);
    json_put_count(report, "pid", (uint64_t)getpid());
    json_put_text(report, "version", VERSION);
    json_put_count(report, "uptime_ms", clock_wall_ms() - services->started_ms);
    json_put_count(report, "resident_bytes", process_resident_bytes(getpid()));
    json_put_count(report, "job_limit", scheduler->limit);
    json_put_count(report, "idle_timeout_ms", services->idle_timeout_ms);
    json_put_count(report, "workers", scheduler->pool.count);
    json_put_count(report, "waiting", scheduler->waiting_count);
    report_store(services, report);
    json_t *jobs = json_put_array(report, "jobs");
    LIST_EACH (link, &scheduler->running) {
        const struct job *job = CONTAINER_OF(link, struct job, link);
        json_t *row = json_push_object(jobs);
        json_put_text(row, "source", job->request->source_name);
        json_put_text(row, "output", job->request->output_name);
        json_put_count(row, "running_ms", (clock_now_us() - job->started_us) / 1000);
        json_put_count(row, "worker_pid", job->worker_pid);
    }
    json_t *remotes = json_put_array(report, "remotes");
    LIST_EACH (link, &services->remotes.all)
        report_remote(CONTAINER_OF(link, struct remote, link), uv_now(services->remotes.loop),
                      json_push_object(remotes));
}

static void on_toolchain_ready(struct toolchain_waiter *waiter)
{
    struct open_query *open_query = CONTAINER_OF(waiter, struct open_query, waiter);
    const struct identity *identity = &open_query->toolchain->identity;
    json_t *report = open_query->report;
    json_put_text(report, "toolchain", identity->name);
    json_put_text(report, "why", identity->chosen);
    json_put_text(report, "identity", identity->id);
    json_put_flag(report, "usable", identity->mode != MODE_UNUSABLE);
    json_put_flag(report, "cached",
                  identity->mode == MODE_EXTERNAL || identity->mode == MODE_RESIDENT);
    json_put_flag(report, "resident", identity->mode == MODE_RESIDENT);
    json_put_text(report, "limitation", identity->limitation);
    json_t *files = json_put_array(report, "files");
    for (size_t i = 0; i < identity->files.count; i++) {
        json_t *file = json_push_object(files);
        json_put_text(file, "path", identity->files.items[i].path);
        json_put_text(file, "digest", identity->files.items[i].sha256);
    }
    toolchain_release(open_query->toolchain);
    finish(open_query);
}

void query_start(struct open_query **slot, struct services *services, struct channel *channel,
                 const struct query *query, const char *preload)
{
    struct open_query *open_query = MEM_NEW(struct open_query);
    *open_query = (struct open_query){
        .slot = slot,
        .services = services,
        .channel = channel,
        .kind = query->kind,
        .limit = query->limit,
        .report = json_object(),
        .waiter = {.on_ready = on_toolchain_ready},
    };
    *slot = open_query;
    if (query->kind == QUERY_ZERO_STATS)
        stats_zero(&services->stats);
    if (query->kind == QUERY_STATUS || query->kind == QUERY_STOP) {
        report_status(services, open_query->report);
        finish(open_query);
    } else if (query->kind == QUERY_TOOLCHAIN) {
        open_query->toolchain =
            toolchains_get_preloaded(&services->toolchains, &query->toolchain, preload);
        toolchain_when_ready(open_query->toolchain, &open_query->waiter);
    } else {
        ask_store(open_query);
    }
}

void query_abandon(struct open_query *open_query)
{
    open_query->slot = NULL;
}

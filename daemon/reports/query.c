#include "daemon/reports/query.h"

#include "build_config.h"
#include "cache/maintenance.h"
#include "cache/remote/push.h"
#include "daemon/dedupe/dedupe.h"
#include "daemon/queue/queues.h"
#include "daemon/reports/explain.h"
#include "proto/platform/clock.h"
#include "proto/platform/process.h"
#include "proto/platform/self.h"

#include <stdlib.h>

/*
 * A query whose report has not been sent yet. From store_query() until the operation's `done` is
 * called, only the store's writing thread may use `report`.
 */
struct pending_query {
    /*
     * The address of the connection's pointer to this query. query_abandon() sets `handle` to null
     * when the client disconnects, and the report is then not sent.
     */
    struct pending_query **handle;
    struct services *daemon;
    struct channel *channel;
    enum query_kind kind;
    uint32_t limit;
    uint64_t max_size;
    enum dedupe_mode dedupe_mode;
    json_t *report;
    struct store_operation operation;
    struct toolchain *toolchain;
    struct toolchain_waiter waiter;
    struct queues_waiter queue_waiter;
    struct push push;
};

static void send_report(struct pending_query *pending)
{
    if (pending->handle != NULL) {
        struct buf *out = &pending->channel->output;
        const size_t start = frame_begin(out, MESSAGE_REPORT);
        json_write(out, pending->report);
        frame_end(out, start, 0);
        channel_flush(pending->channel);
        *pending->handle = NULL;
    }
    json_decref(pending->report);
    free(pending);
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
    struct pending_query *pending = CONTAINER_OF(operation, struct pending_query, operation);
    json_t *report = pending->report;
    if (pending->kind == QUERY_GC || pending->kind == QUERY_CLEAR) {
        json_put_count(report, "entries_before", entries_count(db));
        json_put_count(report, "bytes_before", maintenance_size(db));
    }
    switch (pending->kind) {
    case QUERY_COMMIT:
        return;
    case QUERY_FAILURES:
        report_failures(db, pending->limit, json_object_get(report, "failures"));
        return;
    case QUERY_EXPLAIN:
        explain_misses(db, pending->limit, json_object_get(report, "misses"));
        return;
    case QUERY_GC:
        maintenance_collect(db, pending->max_size);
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

static void report_store(const struct services *daemon, json_t *report)
{
    const struct store *store = &daemon->store;
    json_put_text(report, "dir", daemon->folder);
    json_put_count(report, "max_size", daemon->max_size);
    json_put_text(report, "store_problem", store->problem[0] != '\0' ? store->problem : NULL);
}

static void after_store(struct store_operation *operation)
{
    struct pending_query *pending = CONTAINER_OF(operation, struct pending_query, operation);
    report_store(pending->daemon, pending->report);
    send_report(pending);
}

static void ask_store(struct pending_query *pending)
{
    struct services *daemon = pending->daemon;
    if (pending->kind == QUERY_COMMIT)
        stats_save(&daemon->stats, &daemon->store);
    if (pending->kind == QUERY_STATS || pending->kind == QUERY_ZERO_STATS)
        stats_report(&daemon->stats, pending->report);
    if (pending->kind == QUERY_FAILURES || pending->kind == QUERY_EXPLAIN) {
        json_put_array(pending->report, pending->kind == QUERY_FAILURES ? "failures" : "misses");
    } else {
        json_put_count(pending->report, "entries", 0);
        json_put_count(pending->report, "bytes", 0);
    }
    pending->max_size = daemon->max_size;
    pending->operation = (struct store_operation){.run = consult_store, .done = after_store};
    store_query(&daemon->store, &pending->operation);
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
    json_put_count(report, "uploads", remote->uploader.sent_count + remote->pusher.sent_count);
    json_put_count(report, "uploads_pending", uploader_pending(&remote->uploader));
    json_put_count(report, "errors", reads->errors + writes->errors);
    json_put_text(report, "last_read_error", reads->errors > 0 ? reads->last_error : NULL);
    json_put_text(report, "last_upload_error", writes->errors > 0 ? writes->last_error : NULL);
    json_put_flag(report, "backing_off", health_is_backing_off(reads, now_ms));
    arena_close(&arena);
}

static void report_status(struct services *daemon, json_t *report)
{
    struct scheduler *scheduler = &daemon->scheduler;
    json_put_flag(report, "running", true);
    json_put_count(report, "pid", self_id());
    json_put_text(report, "version", VERSION);
    json_put_count(report, "uptime_ms", clock_wall_ms() - daemon->started_ms);
    json_put_count(report, "resident_bytes", process_resident_bytes(self_id()));
    json_put_count(report, "job_limit", scheduler->limit);
    json_put_count(report, "idle_timeout_ms", daemon->idle_timeout_ms);
    json_put_count(report, "workers", daemon->workers.pool.count);
    json_put_count(report, "waiting", scheduler->waiting_count);
    report_store(daemon, report);
    json_t *jobs = json_put_array(report, "jobs");
    LIST_EACH (link, &scheduler->running) {
        const struct job *job = CONTAINER_OF(link, struct job, link);
        json_t *row = json_push_object(jobs);
        json_put_text(row, "source", job->request->source_name);
        json_put_text(row, "output", job->request->output_name);
        json_put_count(row, "running_ms", (clock_now_us() - job->started_us) / 1000);
        json_put_count(row, "worker_pid", job->process_id);
    }
    fork_servers_report(&daemon->fork_servers, json_put_array(report, "fork_servers"));
    json_t *remotes = json_put_array(report, "remotes");
    LIST_EACH (link, &daemon->remotes.all)
        report_remote(CONTAINER_OF(link, struct remote, link), uv_now(daemon->remotes.loop),
                      json_push_object(remotes));
    queues_report(daemon->queues, json_put_array(report, "queues"));
}

static void on_queue_ready(struct queues_waiter *waiter)
{
    struct pending_query *pending = CONTAINER_OF(waiter, struct pending_query, queue_waiter);
    report_status(pending->daemon, pending->report);
    send_report(pending);
}

static void on_toolchain_ready(struct toolchain_waiter *waiter)
{
    struct pending_query *pending = CONTAINER_OF(waiter, struct pending_query, waiter);
    const struct identity *identity = &pending->toolchain->identity;
    json_t *report = pending->report;
    json_put_text(report, "toolchain", identity->name);
    json_put_text(report, "why", identity->chosen);
    json_put_text(report, "identity", identity->id);
    json_put_flag(report, "usable", identity->mode != MODE_UNUSABLE);
    json_put_flag(report, "cached",
                  identity->mode == MODE_EXTERNAL || identity->mode == MODE_RESIDENT);
    const char *refusal = fork_servers_refusal(&pending->daemon->fork_servers, identity);
    const bool forks = identity->can_fork && refusal == NULL;
    if (identity->has_checked_worker)
        refusal = checked_workers_refusal(&pending->daemon->checked_workers, identity);
    json_put_flag(report, "resident",
                  identity->mode == MODE_RESIDENT || forks ||
                      (identity->has_checked_worker && refusal == NULL));
    json_put_flag(report, "fork_server", forks);
    json_put_text(report, "limitation", refusal != NULL ? refusal : identity->limitation);
    const char *why_not_shared =
        pending->dedupe_mode == DEDUPE_OFF
            ? "SHADERD_DEDUPE is off"
            : dedupe_limitation(pending->daemon, identity->id, identity->dialect);
    json_put_flag(report, "deduplicates", why_not_shared == NULL);
    json_put_text(report, "deduplication_limitation", why_not_shared);
    json_t *files = json_put_array(report, "files");
    for (size_t i = 0; i < identity->files.count; i++) {
        json_t *file = json_push_object(files);
        json_put_text(file, "path", identity->files.items[i].path);
        json_put_text(file, "digest", identity->files.items[i].sha256);
    }
    toolchain_release(pending->toolchain);
    send_report(pending);
}

static void on_push_end(struct push *push)
{
    struct pending_query *pending = CONTAINER_OF(push, struct pending_query, push);
    json_t *report = pending->report;
    json_put_count(report, "total", push->totals.count);
    json_put_count(report, "without_remote_key", push->totals.without_key_count);
    json_put_count(report, "uploaded", push->counts[UPLOAD_SENT]);
    json_put_count(report, "present", push->counts[UPLOAD_PRESENT]);
    json_put_count(report, "evicted", push->counts[UPLOAD_EVICTED]);
    json_put_count(report, "failed", push->counts[UPLOAD_FAILED]);
    json_put_count(report, "next", push->position);
    json_put_text(report, "problem", push->cause[0] != '\0' ? push->cause : NULL);
    send_report(pending);
}

static void start_push(struct pending_query *pending, struct remote *remote)
{
    if (remote == NULL || remote->config.is_read_only) {
        json_put_text(pending->report, "problem",
                      remote == NULL ? "there is no team cache: set SHADERD_REMOTE"
                                     : "the team cache is read-only (SHADERD_REMOTE_READONLY)");
        send_report(pending);
        return;
    }
    pending->push = (struct push){.store = &pending->daemon->store,
                                  .remote = remote,
                                  .position = pending->limit,
                                  .on_end = on_push_end};
    push_start(&pending->push);
}

void query_start(struct pending_query **handle, struct services *daemon,
                 const struct query_client *client, const struct query *query)
{
    struct pending_query *pending = MEM_NEW(struct pending_query);
    *pending = (struct pending_query){
        .handle = handle,
        .daemon = daemon,
        .channel = client->channel,
        .kind = query->kind,
        .limit = query->limit,
        .dedupe_mode = client->dedupe_mode,
        .report = json_object(),
        .waiter = {.on_ready = on_toolchain_ready},
        .queue_waiter = {.on_ready = on_queue_ready},
    };
    *handle = pending;
    if (query->kind == QUERY_ZERO_STATS)
        stats_zero(&daemon->stats);
    if (query->kind == QUERY_STATUS || query->kind == QUERY_STOP) {
        queues_when_ready(client->queue, &pending->queue_waiter);
    } else if (query->kind == QUERY_TOOLCHAIN) {
        pending->toolchain =
            toolchains_get_preloaded(&daemon->toolchains, &query->toolchain, client->preload);
        toolchain_when_ready(pending->toolchain, &pending->waiter);
    } else if (query->kind == QUERY_PUSH) {
        start_push(pending, client->remote);
    } else {
        ask_store(pending);
    }
}

void query_abandon(struct pending_query *pending)
{
    pending->handle = NULL;
}

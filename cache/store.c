#include "cache/store.h"

#include "cache/maintenance.h"
#include "cache/schema.h"
#include "proto/platform/clock.h"
#include "proto/platform/file.h"
#include "proto/platform/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BATCH_DELAY_MS = 100,
    COMPACT_WHEN_IDLE_MS = 1000,
    REOPEN_INTERVAL_MS = 5000,
    CHECK_INTERVAL_MS = 100,
    TRANSACTION_DIVISOR = 16, /* a transaction writes about the size limit divided by this */
    /* With this many unwritten bytes, a batch starts without the usual delay. */
    EARLY_BATCH_SIZE = 1 << 20,
    MAX_UNWRITTEN_SIZE = 32 << 20,
};

/* A queued change to one entry: storing it, recording its use, or removing it. */
struct change {
    struct store_operation operation;
    struct store *store;
    uint64_t time_ms;
    struct slice key;
    struct entry entry;
    struct arena arena; /* holds the entry */
    char key_bytes[];
};

static void set_problem(struct store *store, const char *problem, const char *detail)
{
    const bool is_new = store->problem[0] == '\0';
    snprintf(store->problem, sizeof store->problem, "%s%s", problem, detail);
    if (is_new)
        log_printf("%s: %s", store->path, store->problem);
}

static void close_database(struct store *store)
{
    if (store_is_open(store) &&
        db_files_check(&store->files, &store->writer) == DB_FILES_REPLACED) {
        db_files_remove_log(&store->files, &store->writer);
        db_abandon(&store->reader);
        db_abandon(&store->writer);
    }
    db_close(&store->reader);
    db_close(&store->writer);
}

static enum schema_status try_open(struct store *store)
{
    struct db *writer = &store->writer;
    enum schema_status status =
        db_open(writer, store->path) ? schema_prepare(writer) : SCHEMA_UNAVAILABLE;
    if (status == SCHEMA_READY) {
        store->files = db_files_of(writer);
        if (!db_open(&store->reader, store->path)) {
            db_close(&store->reader);
            status = SCHEMA_UNAVAILABLE;
        }
    }

    if (status == SCHEMA_READY)
        store->problem[0] = '\0';
    else if (status == SCHEMA_NEWER)
        set_problem(store, "the database is from a newer shaderd, and is left untouched", "");
    else if (status == SCHEMA_UNAVAILABLE)
        set_problem(store, "cannot open the database: ", sqlite3_errstr(writer->error));
    if (status != SCHEMA_READY)
        close_database(store);
    return status;
}

static void set_aside(struct store *store)
{
    struct arena arena = {0};
    const char *aside = arena_printf(&arena, "%s" DAMAGED_SUFFIX, store->path);
    log_printf("%s is damaged, and is set aside as %s", store->path, aside);
    close_database(store);
    file_remove(arena_printf(&arena, "%s-wal", store->path));
    file_rename(store->path, aside);
    /* Set the file's time to now, because a database that was set aside is removed by its age. */
    file_set_time(aside, clock_wall_ms() / 1000);
    arena_close(&arena);
}

static void open_database(struct store *store)
{
    store->reopen_at_ms = uv_now(store->timer.loop) + REOPEN_INTERVAL_MS;
    if ((store->owns_path != NULL && !store->owns_path(store)) || try_open(store) != SCHEMA_DAMAGED)
        return;
    set_aside(store);
    if (try_open(store) == SCHEMA_DAMAGED)
        set_problem(store, "the database is damaged, and cannot be set aside", "");
}

/*
 * Returns whether the database's files were deleted or replaced. The check normally runs at most
 * once in CHECK_INTERVAL_MS. It runs at once if `is_damaged`, because a replaced file can look like
 * a damaged one.
 */
static bool has_lost_files(struct store *store, bool is_damaged)
{
    const uint64_t now_ms = uv_now(store->timer.loop);
    if (now_ms < store->check_at_ms && !is_damaged)
        return false;
    store->check_at_ms = now_ms + CHECK_INTERVAL_MS;
    return db_files_check(&store->files, &store->writer) != DB_FILES_INTACT;
}

/* Recovers from a closed, damaged or replaced database. The writing thread must be idle. */
static void reopen_if_needed(struct store *store)
{
    if (!store_is_open(store)) {
        if (store->path != NULL && uv_now(store->timer.loop) >= store->reopen_at_ms)
            open_database(store);
        return;
    }
    struct db *reader = &store->reader;
    schema_diagnose(reader);
    const bool is_damaged = db_is_damaged(reader) || db_is_damaged(&store->writer);
    reader->error = SQLITE_OK;
    if (has_lost_files(store, is_damaged)) {
        log_printf("%s or its write-ahead log was deleted or replaced", store->path);
        close_database(store);
        open_database(store);
    } else if (is_damaged) {
        set_aside(store);
        open_database(store);
    }
}

static struct store_operation *operation_of(struct list *link)
{
    return CONTAINER_OF(link, struct store_operation, link);
}

/*
 * Commits the writes from `first` on, and returns the first write that it left for the next
 * transaction. The files grow by everything that a transaction writes, so each transaction is
 * limited to a fraction of the store's size limit.
 */
static struct list *run_transaction(struct db *db, const struct store_batch *batch,
                                    struct list *first)
{
    size_t record_size = 0;
    size_t module_size = 0;
    struct list *end = first;
    while (end != &batch->writes &&
           record_size + module_size <= batch->max_size / TRANSACTION_DIVISOR) {
        record_size += operation_of(end)->record_size;
        module_size += operation_of(end)->module_size;
        end = end->next;
    }
    /*
     * Evict first only for a large transaction. A smaller one fits in the extra room that the last
     * eviction freed.
     */
    if (record_size > batch->max_size / TRANSACTION_DIVISOR / 2)
        maintenance_make_room(db, batch->max_size, record_size);
    if (!db_script(db, "BEGIN"))
        return end;
    for (struct list *link = first; link != end; link = link->next)
        operation_of(link)->run(operation_of(link), db);
    const bool is_committed = db_commit(db);
    for (struct list *link = first; link != end; link = link->next)
        operation_of(link)->is_committed = is_committed;
    maintenance_trim(db, batch->max_size);
    return end;
}

static void run_batch(uv_work_t *work)
{
    struct store *store = CONTAINER_OF(work, struct store, work);
    struct store_batch *batch = &store->running;
    struct db *db = &store->writer;
    if (db->handle == NULL)
        return;
    for (struct list *link = batch->writes.next; link != &batch->writes;)
        link = run_transaction(db, batch, link);
    if (batch->compacts)
        maintenance_compact(db);
    LIST_EACH (link, &batch->queries)
        operation_of(link)->run(operation_of(link), db);
    db_files_note_write(&store->files, db);
}

static void finish_operations(struct list *operations)
{
    while (!list_is_empty(operations)) {
        struct store_operation *operation = operation_of(list_shift(operations));
        operation->done(operation);
    }
}

static void schedule_batch(struct store *store);

static void after_batch(uv_work_t *work, int status)
{
    (void)status;
    struct store *store = CONTAINER_OF(work, struct store, work);
    struct db *writer = &store->writer;
    const bool has_written = !list_is_empty(&store->running.writes);
    schema_diagnose(writer);
    if (writer->error != SQLITE_OK && !db_is_damaged(writer)) {
        set_problem(store, "cannot write the database: ", sqlite3_errstr(writer->error));
        writer->error = SQLITE_OK;
    } else if (has_written && store_is_open(store)) {
        store->problem[0] = '\0';
    }
    reopen_if_needed(store);
    finish_operations(&store->running.writes);
    finish_operations(&store->running.queries);
    store->is_writing = false;
    store->next.compacts = has_written || (store->next.compacts && !store->running.compacts);
    schedule_batch(store);
}

static void start_batch(struct store *store)
{
    uv_timer_stop(&store->timer);
    store->check_at_ms = 0;
    reopen_if_needed(store);
    store->next.is_awaited = false;
    store->running.compacts = store->next.compacts && list_is_empty(&store->next.writes);
    store->running.max_size = store->max_size;
    list_move(&store->running.writes, &store->next.writes);
    list_move(&store->running.queries, &store->next.queries);
    table_close(&store->touched);
    store->is_writing = true;
    uv_queue_work(store->timer.loop, &store->work, run_batch, after_batch);
}

static void on_timer(uv_timer_t *timer)
{
    start_batch(CONTAINER_OF(timer, struct store, timer));
}

static void on_closed(uv_handle_t *timer)
{
    struct store *store = CONTAINER_OF(timer, struct store, timer);
    close_database(store);
    table_close(&store->unwritten);
    table_close(&store->touched);
}

static void schedule_batch(struct store *store)
{
    if (store->is_writing)
        return;
    const bool has_writes = !list_is_empty(&store->next.writes);
    const bool is_urgent =
        store->is_closing || store->next.is_awaited || store->unwritten_size >= EARLY_BATCH_SIZE;
    const bool is_due_soon = uv_is_active((uv_handle_t *)&store->timer) &&
                             uv_timer_get_due_in(&store->timer) <= BATCH_DELAY_MS;
    if (!list_is_empty(&store->next.queries) || (has_writes && is_urgent))
        start_batch(store);
    else if (store->is_closing)
        uv_close((uv_handle_t *)&store->timer, on_closed);
    else if (has_writes && !is_due_soon)
        uv_timer_start(&store->timer, on_timer, BATCH_DELAY_MS, 0);
    else if (!has_writes && store->next.compacts)
        uv_timer_start(&store->timer, on_timer, COMPACT_WHEN_IDLE_MS, 0);
}

void store_init(struct store *store, uv_loop_t *loop, const char *path, uint64_t max_size)
{
    *store = (struct store){.path = path, .max_size = max_size};
    list_init(&store->next.writes);
    list_init(&store->next.queries);
    uv_timer_init(loop, &store->timer);
    if (path != NULL)
        open_database(store);
}

void store_close(struct store *store)
{
    store->is_closing = true;
    schedule_batch(store);
}

bool store_is_open(const struct store *store)
{
    return store->reader.handle != NULL;
}

void store_write(struct store *store, struct store_operation *operation)
{
    list_append(&store->next.writes, &operation->link);
    schedule_batch(store);
}

void store_write_now(struct store *store, struct store_operation *operation)
{
    store->next.is_awaited = true;
    store_write(store, operation);
}

void store_query(struct store *store, struct store_operation *operation)
{
    list_append(&store->next.queries, &operation->link);
    schedule_batch(store);
}

static struct change *change_of(struct store_operation *operation)
{
    return CONTAINER_OF(operation, struct change, operation);
}

static void run_put(struct store_operation *operation, struct db *db)
{
    entries_put(db, change_of(operation)->key, &change_of(operation)->entry,
                change_of(operation)->time_ms);
}

static void run_touch(struct store_operation *operation, struct db *db)
{
    entries_touch(db, change_of(operation)->key, change_of(operation)->time_ms);
}

static void run_drop(struct store_operation *operation, struct db *db)
{
    entries_drop_damaged(db, change_of(operation)->key);
}

static void release_change(struct store_operation *operation)
{
    struct change *change = change_of(operation);
    if (table_get(&change->store->unwritten, change->key) == change)
        table_remove(&change->store->unwritten, change->key);
    change->store->unwritten_size -= change->entry.record.size + change->entry.module.size;
    arena_close(&change->arena);
    free(change);
}

static struct change *new_change(struct store *store, struct slice key,
                                 void (*run)(struct store_operation *, struct db *))
{
    struct change *change = mem_zeroed(1, sizeof *change + key.size);
    change->operation = (struct store_operation){.run = run, .done = release_change};
    change->store = store;
    change->time_ms = clock_wall_ms();
    change->key = (struct slice){memcpy(change->key_bytes, key.data, key.size), key.size};
    return change;
}

static bool find_entry(struct store *store, struct arena *arena, struct slice key,
                       struct entry *entry, bool is_use)
{
    const struct change *unwritten = table_get(&store->unwritten, key);
    if (unwritten != NULL) {
        *entry = entry_copy(arena, &unwritten->entry);
        return true;
    }
    if (!store->is_writing)
        reopen_if_needed(store);
    if (!store_is_open(store))
        return false;

    const enum entry_status status = entries_get(&store->reader, arena, key, entry);
    if (status == ENTRY_DAMAGED) {
        log_printf("an entry is damaged, and is removed");
        store_write(store, &new_change(store, key, run_drop)->operation);
    } else if (status == ENTRY_FOUND && is_use && table_add(&store->touched, key)) {
        store_write(store, &new_change(store, key, run_touch)->operation);
    }
    return status == ENTRY_FOUND;
}

bool store_get(struct store *store, struct arena *arena, struct slice key, struct entry *entry)
{
    return find_entry(store, arena, key, entry, true);
}

bool store_peek(struct store *store, struct arena *arena, struct slice key, struct entry *entry)
{
    return find_entry(store, arena, key, entry, false);
}

bool store_put(struct store *store, struct slice key, const struct entry *entry)
{
    const bool is_empty = entry->record.size + entry->module.size == 0;
    if (!store_is_open(store) || (store->unwritten_size > MAX_UNWRITTEN_SIZE && !is_empty))
        return false;
    struct change *change = new_change(store, key, run_put);
    change->entry = entry_copy(&change->arena, entry);
    change->operation.record_size = entry->record.size;
    change->operation.module_size = entry->module.size;
    table_put(&store->unwritten, key, change);
    store->unwritten_size += entry->record.size + entry->module.size;
    store_write(store, &change->operation);
    return true;
}

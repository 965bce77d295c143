#include "cache/maintenance.h"

#include "cache/history.h"
#include "cache/schema.h"
#include "proto/platform/clock.h"
#include "proto/platform/file.h"

#include <stdio.h>

enum {
    MAX_LOG_SIZE = 1 << 20,
    LOG_DIVISOR = 32, /* the write-ahead log may take the size limit divided by this */
    /* Eviction also frees the size limit divided by this, so that not every write has to evict. */
    HEADROOM_DIVISOR = 32,
    EVICTIONS_PER_COMMIT = 2000,
    DAMAGED_KEPT_MS = 7 * 24 * 3600 * 1000,
};

static uint64_t log_size(struct db *db)
{
    return stamp_of_path(db_log_path(db)).size;
}

static const char *damaged_path(struct arena *arena, struct db *db)
{
    return arena_printf(arena, "%s" DAMAGED_SUFFIX, db_path(db));
}

/* Removes the damaged database that was set aside, if it is old or is larger than `room`. */
static void trim_damaged(struct db *db, uint64_t room)
{
    struct arena arena = {0};
    const char *path = damaged_path(&arena, db);
    const struct stamp stamp = stamp_of_path(path);
    const bool is_old = stamp.modified_ns / 1000000 + DAMAGED_KEPT_MS < clock_wall_ms();
    if (stamp_kind(stamp) != FILE_ABSENT && (is_old || stamp.size > room))
        file_remove(path);
    arena_close(&arena);
}

static uint64_t allocated_size(struct db *db)
{
    return (uint64_t)(db_integer(db, "PRAGMA page_count", DB_NO_VALUES) *
                      db_integer(db, "PRAGMA page_size", DB_NO_VALUES));
}

static uint64_t used_size(struct db *db)
{
    return allocated_size(db) - (uint64_t)(db_integer(db, "PRAGMA freelist_count", DB_NO_VALUES) *
                                           db_integer(db, "PRAGMA page_size", DB_NO_VALUES));
}

static void checkpoint(struct db *db)
{
    db_run(db, "PRAGMA wal_checkpoint(TRUNCATE)", DB_NO_VALUES);
}

/*
 * Evicts entries in one transaction, until the database uses at most `target` bytes or
 * EVICTIONS_PER_COMMIT is reached. Returns whether more entries must be evicted.
 */
static bool evict_some(struct db *db, uint64_t target)
{
    if (!db_script(db, "BEGIN"))
        return false;
    bool more = true;
    for (size_t i = 0; more && i < EVICTIONS_PER_COMMIT; i++) {
        /*
         * Also remove the history that is older than the evicted entry, and all history once no
         * entry is left.
         */
        uint64_t used_ms = INT64_MAX;
        more = entries_evict(db, &used_ms);
        history_forget(db, used_ms);
        more = more && used_size(db) > target;
    }
    return db_commit(db) && more;
}

static uint64_t log_room(uint64_t max_size)
{
    return MIN_OF(max_size / LOG_DIVISOR, (uint64_t)MAX_LOG_SIZE);
}

void maintenance_make_room(struct db *db, uint64_t max_size, uint64_t wanted)
{
    const uint64_t room = max_size - log_room(max_size);
    const uint64_t needed = used_size(db) + wanted;
    trim_damaged(db, room - MIN_OF(room, needed));
    if (needed <= room)
        return;
    while (evict_some(db, room - MIN_OF(room, wanted + max_size / HEADROOM_DIVISOR)))
        checkpoint(db);
}

void maintenance_trim(struct db *db, uint64_t max_size)
{
    const uint64_t room = max_size - log_room(max_size);
    const uint64_t allocated = allocated_size(db);
    trim_damaged(db, room - MIN_OF(room, allocated));
    if (allocated > room) {
        maintenance_make_room(db, max_size, 0);
        maintenance_compact(db);
    } else if (log_size(db) > log_room(max_size)) {
        checkpoint(db);
    }
}

void maintenance_collect(struct db *db, uint64_t max_size)
{
    trim_damaged(db, 0);
    maintenance_make_room(db, max_size, 0);
    maintenance_compact(db);
}

void maintenance_compact(struct db *db)
{
    db_run(db, "PRAGMA incremental_vacuum", DB_NO_VALUES);
    checkpoint(db);
}

void maintenance_clear(struct db *db)
{
    trim_damaged(db, 0);
    entries_clear(db);
    history_forget(db, INT64_MAX);
    maintenance_compact(db);
}

bool maintenance_check_structure(struct db *db)
{
    sqlite3_stmt *row = db_query(db, "PRAGMA integrity_check(1)", DB_NO_VALUES);
    if (db_next(db, row)) {
        if (!slice_equal(db_column(row, 0), SLICE("ok")))
            db->error = SQLITE_CORRUPT;
        db_finish(row);
    }
    if (!db_is_damaged(db))
        schema_check(db);
    return !db_is_damaged(db);
}

uint64_t maintenance_size(struct db *db)
{
    struct arena arena = {0};
    const uint64_t damaged_size = stamp_of_path(damaged_path(&arena, db)).size;
    arena_close(&arena);
    return stamp_of_path(db_path(db)).size + log_size(db) + damaged_size;
}

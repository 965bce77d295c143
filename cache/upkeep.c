#include "cache/upkeep.h"

#include "cache/history.h"
#include "proto/base/file.h"

enum {
    MAX_LOG_SIZE = 1 << 20,
    LOG_SHARE = 32,      /* of the limit, the write-ahead log may take one part in this many */
    HEADROOM_SHARE = 32, /* and eviction frees this part more, so that it runs in rounds */
    EVICTIONS_PER_COMMIT = 2000,
};

static uint64_t log_size(struct db *db)
{
    return stamp_of_path(sqlite3_filename_wal(sqlite3_db_filename(db->handle, "main"))).size;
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

/* One transaction's worth. Returns whether there is more to do. */
static bool evict_some(struct tables *tables, uint64_t target)
{
    struct db *db = &tables->db;
    if (!db_script(db, "BEGIN"))
        return false;
    bool more = true;
    for (size_t i = 0; more && i < EVICTIONS_PER_COMMIT; i++) {
        /* History goes with the entries of its time, and all of it once they are gone. */
        uint64_t used_ms = INT64_MAX;
        more = entries_evict(tables, &used_ms);
        history_forget(tables, used_ms);
        more = more && used_size(db) > target;
    }
    return db_commit(db) && more;
}

void upkeep_trim(struct tables *tables, uint64_t max_size)
{
    struct db *db = &tables->db;
    const uint64_t log_room = MIN_OF(max_size / LOG_SHARE, (uint64_t)MAX_LOG_SIZE);
    const uint64_t room = max_size - log_room;
    if (used_size(db) > room) {
        while (evict_some(tables, room - max_size / HEADROOM_SHARE))
            checkpoint(db);
    }
    if (allocated_size(db) > room)
        upkeep_compact(tables);
    else if (log_size(db) > log_room)
        checkpoint(db);
}

void upkeep_compact(struct tables *tables)
{
    db_run(&tables->db, "PRAGMA incremental_vacuum", DB_NO_VALUES);
    checkpoint(&tables->db);
}

void upkeep_clear(struct tables *tables)
{
    entries_clear(tables);
    history_forget(tables, INT64_MAX);
    upkeep_compact(tables);
}

bool upkeep_check_structure(struct tables *tables)
{
    sqlite3_stmt *row = db_query(&tables->db, "PRAGMA integrity_check(1)", DB_NO_VALUES);
    if (db_next(&tables->db, row)) {
        if (!slice_equal(db_column(row, 0), SLICE("ok")))
            tables->db.error = SQLITE_CORRUPT;
        db_finish(row);
    }
    return !db_is_damaged(&tables->db);
}

uint64_t upkeep_size(struct tables *tables)
{
    struct db *db = &tables->db;
    return stamp_of_path(sqlite3_db_filename(db->handle, "main")).size + log_size(db);
}

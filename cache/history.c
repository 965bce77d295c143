#include "cache/history.h"

enum { MAX_FAILURES = 1000, MAX_MISSES = 50000 };

void history_add_failure(struct db *db, const struct failure *failure)
{
    db_run(db,
           "INSERT INTO failures VALUES (?1, ?2, ?2, 1, ?3, ?4, ?5, ?6, ?7)"
           " ON CONFLICT (key) DO UPDATE SET last = ?2, count = count + 1, kind = ?3,"
           " source = ?4, folder = ?5, command = ?6, message = ?7",
           DB_VALUES(DB_BLOB(failure->key), DB_INT(failure->last_ms), DB_BLOB(failure->kind),
                     DB_BLOB(failure->source), DB_BLOB(failure->folder), DB_BLOB(failure->command),
                     DB_BLOB(failure->message)));
    db_run(db,
           "DELETE FROM failures WHERE rowid IN"
           " (SELECT rowid FROM failures ORDER BY last DESC LIMIT -1 OFFSET ?)",
           DB_VALUES(DB_INT(MAX_FAILURES)));
}

struct failures history_failures(struct db *db, struct arena *arena, uint32_t limit)
{
    struct failures failures = {0};
    sqlite3_stmt *row = db_query(db,
                                 "SELECT kind, source, folder, command, message, first, last, count"
                                 " FROM failures ORDER BY last DESC, rowid DESC LIMIT ?",
                                 DB_VALUES(DB_INT(limit)));
    while (db_next(db, row)) {
        const struct failure failure = {
            .kind = arena_copy(arena, db_column(row, 0)),
            .source = arena_copy(arena, db_column(row, 1)),
            .folder = arena_copy(arena, db_column(row, 2)),
            .command = arena_copy(arena, db_column(row, 3)),
            .message = arena_copy(arena, db_column(row, 4)),
            .first_ms = (uint64_t)sqlite3_column_int64(row, 5),
            .last_ms = (uint64_t)sqlite3_column_int64(row, 6),
            .count = (uint64_t)sqlite3_column_int64(row, 7),
        };
        VEC_PUSH(arena, &failures, failure);
    }
    return failures;
}

void history_add_miss(struct db *db, const struct miss *miss)
{
    struct arena arena = {0};
    const struct slice packed = compressor_compress(&db->compressor, &arena, miss->inputs);
    if (db_run(db, "INSERT INTO misses (time, name, packed) VALUES (?, ?, ?)",
               DB_VALUES(DB_INT(miss->time_ms), DB_INT(miss->name), DB_BLOB(packed))))
        db_run(db, "DELETE FROM misses WHERE id <= last_insert_rowid() - ?",
               DB_VALUES(DB_INT(MAX_MISSES)));
    arena_close(&arena);
}

static struct misses read_misses(struct db *db, struct arena *arena, sqlite3_stmt *row)
{
    struct misses misses = {0};
    while (db_next(db, row)) {
        struct miss miss = {
            .id = sqlite3_column_int64(row, 0),
            .time_ms = (uint64_t)sqlite3_column_int64(row, 1),
            .name = sqlite3_column_int64(row, 2),
        };
        if (compressor_decompress(&db->compressor, arena, db_column(row, 3), &miss.inputs))
            VEC_PUSH(arena, &misses, miss);
    }
    return misses;
}

struct misses history_misses(struct db *db, struct arena *arena, int64_t below_id, uint32_t limit)
{
    return read_misses(
        db, arena,
        db_query(db,
                 "SELECT id, time, name, packed FROM misses WHERE id < ? ORDER BY id DESC LIMIT ?",
                 DB_VALUES(DB_INT(below_id), DB_INT(limit))));
}

struct misses history_misses_before(struct db *db, struct arena *arena, const struct miss *later,
                                    uint32_t limit)
{
    return read_misses(db, arena,
                       db_query(db,
                                "SELECT id, time, name, packed FROM misses"
                                " WHERE id < ? AND name = ? ORDER BY id DESC LIMIT ?",
                                DB_VALUES(DB_INT(later->id), DB_INT(later->name), DB_INT(limit))));
}

void history_forget(struct db *db, uint64_t before_ms)
{
    db_run(db, "DELETE FROM failures WHERE last < ?", DB_VALUES(DB_INT(before_ms)));
    /* Ids grow with time, so the search stops at the first miss to keep, and needs no index. */
    db_run(db,
           "DELETE FROM misses WHERE id < ifnull((SELECT id FROM misses WHERE time >= ?1"
           " ORDER BY id LIMIT 1), ?2)",
           DB_VALUES(DB_INT(before_ms), DB_INT(INT64_MAX)));
}

struct counters history_counters(struct db *db, struct arena *arena)
{
    struct counters counters = {0};
    sqlite3_stmt *row = db_query(db, "SELECT name, value FROM counters", DB_NO_VALUES);
    while (db_next(db, row))
        VEC_PUSH(arena, &counters,
                 (struct counter){arena_copy(arena, db_column(row, 0)).data,
                                  (uint64_t)sqlite3_column_int64(row, 1)});
    return counters;
}

void history_set_counters(struct db *db, const struct counters *counters)
{
    db_run(db, "DELETE FROM counters", DB_NO_VALUES);
    for (size_t i = 0; i < counters->count; i++)
        db_run(db, "INSERT OR REPLACE INTO counters VALUES (?, ?)",
               DB_VALUES(DB_BLOB(slice_of(counters->items[i].name)),
                         DB_INT(counters->items[i].value)));
}

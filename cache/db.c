#include "cache/db.h"

enum { BUSY_TIMEOUT_MS = 200 };

static bool check(struct db *db, int code)
{
    const bool is_ok = code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE;
    /* Keep an error that means damage, because later errors are probably caused by that damage. */
    if (!is_ok && !db_is_damaged(db))
        db->error = code;
    return is_ok;
}

bool db_open(struct db *db, const char *path)
{
    /*
     * The "unix-excl" VFS keeps the write-ahead log's index on the heap, so it needs no shared
     * memory from the file system. This process can still read on one connection while it writes on
     * another.
     */
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    const bool has_exclusive = sqlite3_vfs_find("unix-excl") != NULL;
    *db = (struct db){0};
    return check(db, sqlite3_open_v2(path, &db->handle, flags,
                                     has_exclusive ? "unix-excl" : "win32-longpath")) &&
           check(db, sqlite3_busy_timeout(db->handle, BUSY_TIMEOUT_MS));
}

void db_close(struct db *db)
{
    if (db->handle == NULL)
        return;
    for (sqlite3_stmt *statement; (statement = sqlite3_next_stmt(db->handle, NULL)) != NULL;)
        sqlite3_finalize(statement);
    sqlite3_close(db->handle);
    table_close(&db->statements);
    compressor_close(&db->compressor);
    *db = (struct db){0};
}

void db_abandon(struct db *db)
{
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    db_close(db);
}

const char *db_path(const struct db *db)
{
    return sqlite3_db_filename(db->handle, "main");
}

const char *db_log_path(const struct db *db)
{
    return sqlite3_filename_wal(db_path(db));
}

bool db_is_damaged(const struct db *db)
{
    /* shaderd's statements violate a constraint only if an index disagrees with its table. */
    return db->error == SQLITE_CORRUPT || db->error == SQLITE_NOTADB ||
           db->error == SQLITE_CONSTRAINT;
}

bool db_script(struct db *db, const char *sql)
{
    return check(db, sqlite3_exec(db->handle, sql, NULL, NULL, NULL));
}

bool db_commit(struct db *db)
{
    const bool is_committed = !sqlite3_get_autocommit(db->handle) && db_script(db, "COMMIT");
    if (!sqlite3_get_autocommit(db->handle))
        db_script(db, "ROLLBACK");
    return is_committed;
}

sqlite3_stmt *db_query(struct db *db, const char *sql, struct db_values values)
{
    const uintptr_t address = (uintptr_t)sql;
    sqlite3_stmt *statement = table_get(&db->statements, SLICE_OVER(address));
    if (statement == NULL) {
        if (!check(db, sqlite3_prepare_v3(db->handle, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                          &statement, NULL)))
            return NULL;
        table_put(&db->statements, SLICE_OVER(address), statement);
    }
    for (size_t i = 0; i < values.count; i++) {
        const struct db_value *value = &values.items[i];
        if (value->type == DB_INTEGER)
            sqlite3_bind_int64(statement, (int)i + 1, value->integer);
        else
            sqlite3_bind_blob64(statement, (int)i + 1,
                                value->bytes.size > 0 ? value->bytes.data : "", value->bytes.size,
                                SQLITE_STATIC);
    }
    return statement;
}

static int step(struct db *db, sqlite3_stmt *statement)
{
    if (statement == NULL)
        return SQLITE_MISUSE;
    const int code = sqlite3_step(statement);
    check(db, code);
    if (code != SQLITE_ROW)
        db_finish(statement);
    return code;
}

bool db_next(struct db *db, sqlite3_stmt *statement)
{
    return step(db, statement) == SQLITE_ROW;
}

void db_finish(sqlite3_stmt *statement)
{
    sqlite3_reset(statement);
}

bool db_run(struct db *db, const char *sql, struct db_values values)
{
    sqlite3_stmt *statement = db_query(db, sql, values);
    int code = SQLITE_ROW;
    while (code == SQLITE_ROW)
        code = step(db, statement);
    return code == SQLITE_DONE;
}

int64_t db_integer(struct db *db, const char *sql, struct db_values values)
{
    sqlite3_stmt *statement = db_query(db, sql, values);
    if (!db_next(db, statement))
        return 0;
    const int64_t integer = sqlite3_column_int64(statement, 0);
    db_finish(statement);
    return integer;
}

struct slice db_column(sqlite3_stmt *statement, int column)
{
    const char *data = sqlite3_column_blob(statement, column);
    return (struct slice){data, (size_t)sqlite3_column_bytes(statement, column)};
}

#include "cache/schema.h"

enum { APPLICATION_ID = 0x73686472 }; /* "shdr" */

/* Element N migrates a database from format N to N + 1. A released element must never change. */
static const char *const migrations[] = {
    "CREATE TABLE modules (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE,"
    "  packed BLOB NOT NULL);"
    "CREATE TABLE entries (id INTEGER PRIMARY KEY, key BLOB NOT NULL UNIQUE,"
    "  used INTEGER NOT NULL, module INTEGER NOT NULL, is_listed INTEGER NOT NULL,"
    "  checksum BLOB NOT NULL, record BLOB NOT NULL);"
    "CREATE INDEX entries_by_use ON entries (used);"
    "CREATE INDEX entries_by_module ON entries (module);"
    "CREATE TABLE failures (key BLOB PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL,"
    "  count INTEGER NOT NULL, kind BLOB, source BLOB, folder BLOB, command BLOB, message BLOB);"
    "CREATE INDEX failures_by_time ON failures (last);"
    "CREATE TABLE misses (id INTEGER PRIMARY KEY, time INTEGER NOT NULL, name INTEGER NOT NULL,"
    "  packed BLOB NOT NULL);"
    "CREATE TABLE counters (name BLOB PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;",
    "ALTER TABLE entries ADD COLUMN remote_keys BLOB NOT NULL DEFAULT x'';",
};

/*
 * SQLite ignores auto_vacuum unless it is set before WAL mode. Debian turns secure_delete on by
 * default, which is slow.
 */
static const char settings[] = "PRAGMA auto_vacuum = INCREMENTAL;"
                               "PRAGMA journal_mode = WAL;"
                               "PRAGMA secure_delete = OFF;"
                               "PRAGMA temp_store = MEMORY;"
                               "PRAGMA wal_autocheckpoint = 0;";

static const char usual_syncs[] = "PRAGMA synchronous = NORMAL";

static bool migrate(struct db *db, size_t from)
{
    struct arena arena = {0};
    bool done = true;
    for (size_t format = from; done && format < COUNT_OF(migrations); format++)
        done = db_script(db, arena_printf(&arena,
                                          "BEGIN; %s PRAGMA application_id = %d;"
                                          "PRAGMA user_version = %zu; COMMIT;",
                                          migrations[format], APPLICATION_ID, format + 1));
    arena_close(&arena);
    return done;
}

static bool lacks_definition(struct db *db, struct slice definition)
{
    db->error = SQLITE_OK;
    const int64_t count =
        db_integer(db, "SELECT count(*) FROM sqlite_master WHERE sql = CAST(? AS TEXT)",
                   DB_VALUES(DB_BLOB(definition)));
    /* This query fails with a plain SQLITE_ERROR only if SQLite cannot read the file's header. */
    return count == 0 && (db->error == SQLITE_OK || db->error == SQLITE_ERROR || db_is_damaged(db));
}

void schema_check(struct db *db)
{
    const int error = db->error;
    bool is_altered = false;
    struct db expected;
    if (db_open(&expected, ":memory:") && migrate(&expected, 0)) {
        sqlite3_stmt *row =
            db_query(&expected, "SELECT sql FROM sqlite_master WHERE sql NOT NULL", DB_NO_VALUES);
        while (!is_altered && db_next(&expected, row))
            is_altered = lacks_definition(db, db_column(row, 0));
    }
    db_close(&expected);
    db->error = is_altered ? SQLITE_CORRUPT : error;
}

void schema_diagnose(struct db *db)
{
    if (db->error == SQLITE_ERROR)
        schema_check(db);
}

enum schema_status schema_prepare(struct db *db)
{
    /*
     * Until the format is known to be supported, nothing may write to the file, not even the
     * checkpoint that SQLite runs on closing.
     */
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    const int64_t format = db_integer(db, "PRAGMA user_version", DB_NO_VALUES);
    const int64_t application = db_integer(db, "PRAGMA application_id", DB_NO_VALUES);
    if (db->error == SQLITE_OK) {
        if (format < 0 || application != (format == 0 ? 0 : APPLICATION_ID))
            return SCHEMA_DAMAGED;
        if ((size_t)format > COUNT_OF(migrations))
            return SCHEMA_NEWER;
        sqlite3_db_config(db->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
        /*
         * A new file has no data to lose, and the ten syncs of setting it up would delay the first
         * compile.
         */
        if (db_script(db, format == 0 ? "PRAGMA synchronous = OFF" : usual_syncs) &&
            db_script(db, settings) && migrate(db, (size_t)format) && db_script(db, usual_syncs))
            return SCHEMA_READY;
    }
    schema_diagnose(db);
    return db_is_damaged(db) ? SCHEMA_DAMAGED : SCHEMA_UNAVAILABLE;
}

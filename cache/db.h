/* One SQLite connection, for one thread at a time. Failures are remembered in the struct. */
#pragma once

#include "cache/compressor.h"
#include "proto/base/arena.h"
#include "proto/base/mem.h"
#include "proto/base/table.h"

#include <sqlite3.h>

struct db {
    sqlite3 *handle;              /* null while closed */
    struct table statements;      /* of sqlite3_stmt, by the address of their SQL */
    int error;                    /* the last failure's code, until someone clears it */
    struct compressor compressor; /* for the columns that are stored compressed */
};

struct db_value {
    enum { DB_INTEGER, DB_BYTES } type;
    int64_t integer;
    struct slice bytes; /* borrowed until the statement has finished */
};

struct db_values {
    const struct db_value *items;
    size_t count;
};

#define DB_INT(number) ((struct db_value){.type = DB_INTEGER, .integer = (int64_t)(number)})
#define DB_BLOB(slice) ((struct db_value){.type = DB_BYTES, .bytes = (slice)})
#define DB_VALUES(...)                                          \
    ((struct db_values){(const struct db_value[]){__VA_ARGS__}, \
                        COUNT_OF(((const struct db_value[]){__VA_ARGS__}))})
#define DB_NO_VALUES ((struct db_values){0})

/* Locks the file against other processes until this one's last connection to it closes. */
bool db_open(struct db *db, const char *path);
void db_close(struct db *db);

/* Closes without writing to the database or removing its write-ahead log. */
void db_abandon(struct db *db);

/* The paths of the database and of its write-ahead log. Valid until the connection closes. */
const char *db_path(const struct db *db);
const char *db_log_path(const struct db *db);

/* Whether `db->error` means that the file is damaged. See also schema_diagnose(). */
bool db_is_damaged(const struct db *db);

/* Runs statements that take no values. */
bool db_script(struct db *db, const char *sql);

/* Ends the transaction, unless a failure already has. False if its changes were lost. */
bool db_commit(struct db *db);

/*
 * Starts a statement. `sql` must be a constant, since its address names the prepared statement.
 * Returns null on failure, which db_next() and db_finish() accept.
 */
sqlite3_stmt *db_query(struct db *db, const char *sql, struct db_values values);

/* Steps to the next row. After the last, or on failure, finishes the statement. */
bool db_next(struct db *db, sqlite3_stmt *statement);

/* Finishes a statement that has rows left. */
void db_finish(sqlite3_stmt *statement);

/* Runs one statement to its end, and ignores its rows. */
bool db_run(struct db *db, const char *sql, struct db_values values);

/* The first column of the first row, or 0. */
int64_t db_integer(struct db *db, const char *sql, struct db_values values);

/* A column of the current row. Valid until the next db_next() or db_finish(). */
struct slice db_column(sqlite3_stmt *statement, int column);

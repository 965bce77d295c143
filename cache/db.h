/* One SQLite connection, for one thread at a time. The struct remembers the last error. */
#pragma once

#include "cache/compressor.h"
#include "proto/base/arena.h"
#include "proto/base/mem.h"
#include "proto/base/table.h"

#include <sqlite3.h>

struct db {
    sqlite3 *handle;              /* null while closed */
    struct table statements;      /* prepared statements, by the address of their SQL text */
    int error;                    /* the last error's SQLite code, until a caller clears it */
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

/*
 * Opens the database. Other processes are locked out of the file until this process has closed its
 * last connection to it.
 */
bool db_open(struct db *db, const char *path);
void db_close(struct db *db);

/* Closes the connection without writing to the database or removing its write-ahead log. */
void db_abandon(struct db *db);

/*
 * Return the paths of the database and of its write-ahead log, which are valid until the connection
 * closes.
 */
const char *db_path(const struct db *db);
const char *db_log_path(const struct db *db);

/* Returns whether `db->error` means that the file is damaged. See also schema_diagnose(). */
bool db_is_damaged(const struct db *db);

/* Runs one or more statements that have no parameters. */
bool db_script(struct db *db, const char *sql);

/*
 * Commits the transaction, unless SQLite has already rolled it back after an error. Returns false
 * if the transaction's changes were lost.
 */
bool db_commit(struct db *db);

/*
 * Prepares a statement and binds `values` to it, for db_next() to run. `sql` must be a constant,
 * because its address is the key of the prepared statement. Returns null on failure; db_next() and
 * db_finish() accept null.
 */
sqlite3_stmt *db_query(struct db *db, const char *sql, struct db_values values);

/*
 * Steps to the next row. After the last row, or on an error, finishes the statement and returns
 * false.
 */
bool db_next(struct db *db, sqlite3_stmt *statement);

/* Finishes a statement before all its rows have been read. */
void db_finish(sqlite3_stmt *statement);

/* Runs one statement to its end, and ignores its rows. */
bool db_run(struct db *db, const char *sql, struct db_values values);

/* Returns the first column of the first row, or 0 if there is no row. */
int64_t db_integer(struct db *db, const char *sql, struct db_values values);

/* Returns a column of the current row, which is valid until the next db_next() or db_finish(). */
struct slice db_column(sqlite3_stmt *statement, int column);

/* Detects when an open database's files have been deleted or replaced by another program. */
#pragma once

#include "cache/db.h"
#include "proto/platform/file.h"

struct db_files {
    struct stamp database; /* the file's state after this process last wrote it */
    struct file_id log;    /* the write-ahead log */
};

enum db_files_state {
    DB_FILES_INTACT,
    /*
     * The write-ahead log was deleted or replaced. Closing the database still saves the log's data.
     */
    DB_FILES_LOG_LOST,
    DB_FILES_REPLACED, /* the database was deleted, replaced or overwritten */
};

struct db_files db_files_of(const struct db *db);

/* Call this after each write, so that the write is not mistaken for another program's change. */
void db_files_note_write(struct db_files *files, const struct db *db);

/* Call this only while no thread is writing through `db`. */
enum db_files_state db_files_check(const struct db_files *files, const struct db *db);

/* Removes the old database's write-ahead log, which would damage the database that replaced it. */
void db_files_remove_log(const struct db_files *files, const struct db *db);

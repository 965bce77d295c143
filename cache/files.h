/* Tells whether an open database's files are still the ones that its path names. */
#pragma once

#include "cache/db.h"
#include "proto/platform/file.h"

struct db_files {
    struct stamp database; /* as this process last left it */
    struct file_id log;    /* the write-ahead log */
};

enum db_files_state {
    DB_FILES_INTACT,
    DB_FILES_LOG_LOST, /* the log was deleted or replaced; closing the database saves its data */
    DB_FILES_REPLACED, /* the database was deleted, replaced or overwritten */
};

struct db_files db_files_of(const struct db *db);

/* Call it after writing, so that the change is not taken for another program's. */
void db_files_note_write(struct db_files *files, const struct db *db);

/* Call it only while no thread is writing through `db`. */
enum db_files_state db_files_check(const struct db_files *files, const struct db *db);

/* Removes our write-ahead log, which would damage the database that replaced ours. */
void db_files_remove_log(const struct db_files *files, const struct db *db);

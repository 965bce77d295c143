/* Tells whether an open database's files are still the ones that its path names. */
#pragma once

#include "cache/db.h"
#include "proto/base/file.h"

struct db_files {
    struct stamp database; /* as this process last left it */
    struct file_id log;    /* the write-ahead log */
};

enum db_files_state {
    DB_FILES_INTACT,
    DB_FILES_LOG_LOST, /* closing the database saves what the log held */
    DB_FILES_REPLACED, /* the database was deleted, replaced or overwritten */
};

struct db_files db_files_of(const struct db *db);

/* Call it after writing, so that the change is not taken for another program's. */
void db_files_note_write(struct db_files *files, const struct db *db);

/* Nothing may be writing through `db`. */
enum db_files_state db_files_check(const struct db_files *files, const struct db *db);

/* Removes the log if it is still ours: it would damage whatever database has the path now. */
void db_files_remove_log(const struct db_files *files, const struct db *db);

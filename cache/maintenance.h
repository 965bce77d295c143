/*
 * Keeps the database within its size limit, and checks its structure. Call these functions outside
 * a transaction.
 */
#pragma once

#include "cache/entries.h"

/*
 * A damaged database is set aside by adding this suffix to its name. It still counts towards the
 * size limit.
 */
#define DAMAGED_SUFFIX ".damaged"

/*
 * Frees pages until `wanted` more bytes fit in `max_size`. A database that was set aside is removed
 * first, and then the least recently used entries.
 */
void maintenance_make_room(struct db *db, uint64_t max_size, uint64_t wanted);

/* Evicts as maintenance_make_room() does, and shrinks the files until they fit in `max_size`. */
void maintenance_trim(struct db *db, uint64_t max_size);

/* For `gc`: evicts down to `max_size`, and frees all disk space that holds no entry. */
void maintenance_collect(struct db *db, uint64_t max_size);

/* Returns free pages to the file system, and empties the write-ahead log. */
void maintenance_compact(struct db *db);

/* Removes everything except the counters. */
void maintenance_clear(struct db *db);

/*
 * Returns whether the schema and SQLite's own structures are intact. If they are not,
 * db_is_damaged() becomes true.
 */
bool maintenance_check_structure(struct db *db);

/* Returns the size on disk of the database, its write-ahead log and any database set aside. */
uint64_t maintenance_size(struct db *db);

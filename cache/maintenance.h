/* Keeps the database within its size limit, and checks it. Call these outside a transaction. */
#pragma once

#include "cache/entries.h"

/* A damaged database is set aside under its name and this suffix. It counts towards the size. */
#define DAMAGED_SUFFIX ".damaged"

/*
 * Frees pages until `wanted` bytes more would fit in `max_size`. A database that was set aside
 * goes first, and then the least recently used entries.
 */
void maintenance_make_room(struct db *db, uint64_t max_size, uint64_t wanted);

/* Evicts in the same order, and shrinks the files until they fit in `max_size`. */
void maintenance_trim(struct db *db, uint64_t max_size);

/* For `gc`: evicts down to `max_size`, and frees all disk space that holds no entry. */
void maintenance_collect(struct db *db, uint64_t max_size);

/* Returns free pages to the file system, and empties the write-ahead log. */
void maintenance_compact(struct db *db);

/* Removes all but the counters. */
void maintenance_clear(struct db *db);

/* Whether the schema and SQLite's structures are intact. If not, db_is_damaged() becomes true. */
bool maintenance_check_structure(struct db *db);

/* The bytes on disk of the database, its write-ahead log and any database that was set aside. */
uint64_t maintenance_size(struct db *db);

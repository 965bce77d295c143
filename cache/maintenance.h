/* Keeps the database's files within their size, and sound. Call these outside a transaction. */
#pragma once

#include "cache/entries.h"

/* Ends the name of a database that was set aside. That file counts towards the size. */
#define UPKEEP_DAMAGED_SUFFIX ".damaged"

/*
 * Frees pages until `wanted` bytes more would fit in `max_size`. A database that was set aside
 * goes first, and then the least recently used entries.
 */
void maintenance_make_room(struct db *db, uint64_t max_size, uint64_t wanted);

/* Evicts in the same order, and shrinks the files until they fit in `max_size`. */
void maintenance_trim(struct db *db, uint64_t max_size);

/* Trims, and returns to the file system all that holds no entry. */
void maintenance_collect(struct db *db, uint64_t max_size);

/* Returns free pages to the file system, and empties the write-ahead log. */
void maintenance_compact(struct db *db);

/* Removes all but the counters. */
void maintenance_clear(struct db *db);

/* Whether the tables and SQLite's structures are sound. If not, the connection is marked as
 * damaged. */
bool maintenance_check_structure(struct db *db);

/* Of the database, its write-ahead log and any that was set aside, on disk. */
uint64_t maintenance_size(struct db *db);

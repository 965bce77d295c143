/* Keeps the database's files within their size, and sound. Call these outside a transaction. */
#pragma once

#include "cache/entries.h"

/* Evicts the least recently used entries until the files fit in `max_size`. */
void upkeep_trim(struct tables *tables, uint64_t max_size);

/* Returns free pages to the file system, and empties the write-ahead log. */
void upkeep_compact(struct tables *tables);

/* Removes all but the counters. */
void upkeep_clear(struct tables *tables);

/* Whether SQLite finds its own structures sound. If not, the connection is marked as damaged. */
bool upkeep_check_structure(struct tables *tables);

/* Of the database and its write-ahead log, on disk. */
uint64_t upkeep_size(struct tables *tables);

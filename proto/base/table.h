/*
 * A hash table from bytes to pointers. It copies its keys and does not own its values.
 * A zero-filled struct is an empty table.
 */
#pragma once

#include "proto/base/slice.h"

struct table {
    struct table_node **buckets;
    size_t bucket_count;
    size_t count;
};

/* Returns the key's value, or null if the key is absent. */
void *table_get(const struct table *table, struct slice key);

/* Adds the key, or replaces its value. */
void table_put(struct table *table, struct slice key, void *value);

/* Uses the table as a set: adds the key, and returns false if it was there already. */
bool table_add(struct table *table, struct slice key);

void table_remove(struct table *table, struct slice key);

/* Frees the keys and leaves an empty table. */
void table_close(struct table *table);

/*
 * Entries, and the modules they share. A module is kept once, under the hash of its bytes, which
 * is also its checksum. An entry's checksum covers its key, its record and that hash.
 */
#pragma once

#include "cache/db.h"

struct entry {
    struct slice record;
    struct slice module; /* may be empty */
    bool is_listed;      /* counts as an entry in reports: it is a result, not a step towards one */
};

struct entry entry_copy(struct arena *arena, const struct entry *entry);

enum entry_status { ENTRY_ABSENT, ENTRY_FOUND, ENTRY_DAMAGED };

enum entry_status entries_get(struct db *db, struct arena *arena, struct slice key,
                              struct entry *entry);

/* False if the database refused it. */
bool entries_put(struct db *db, struct slice key, const struct entry *entry, uint64_t now_ms);
void entries_touch(struct db *db, struct slice key, uint64_t now_ms);

/* Removes an entry that is damaged, with its module and all that share it. */
void entries_drop_damaged(struct db *db, struct slice key);

/* Removes the least recently used entry, and sets when that was. False if there is none. */
bool entries_evict(struct db *db, uint64_t *used_ms);

/* Of those that are listed. */
uint64_t entries_count(struct db *db);

struct entries_audit {
    uint64_t checked;
    uint64_t damaged;
};

/* Reads every entry, and drops those that are damaged. */
struct entries_audit entries_verify(struct db *db);

void entries_clear(struct db *db);

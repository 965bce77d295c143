/*
 * The cache's entries, and the modules that entries share. A module is stored once, under the hash
 * of its bytes, and that hash is also the module's checksum. An entry's checksum covers the
 * module's hash and the entry's key, record and remote keys.
 */
#pragma once

#include "cache/db.h"

struct entry {
    /* Everything except the module, such as an encoded result (proto/result.h). */
    struct slice record;
    struct slice module; /* may be empty */
    /* The entry is a compile's result and not an intermediate step, so reports count it. */
    bool is_listed;
    /*
     * The result's SHA-256 key in a team cache, followed by the key of its marker if it needs one
     * (see remote/envelope.h). Empty for entries that are not results, and for results that were
     * stored in database format 1, which had no such column.
     */
    struct slice remote_keys;
    /*
     * The compressed module, if it arrived compressed, so that it need not be compressed again.
     * Otherwise empty.
     */
    struct slice packed_module;
};

struct entry entry_copy(struct arena *arena, const struct entry *entry);

struct slice entry_pack_module(const struct entry *entry, struct compressor *compressor,
                               struct arena *arena);

enum entry_status { ENTRY_ABSENT, ENTRY_FOUND, ENTRY_DAMAGED };

enum entry_status entries_get(struct db *db, struct arena *arena, struct slice key,
                              struct entry *entry);

/* Stores an entry. Returns false if the database refused it. */
bool entries_put(struct db *db, struct slice key, const struct entry *entry, uint64_t now_ms);

/* Records a use of the entry, which delays its eviction. */
void entries_touch(struct db *db, struct slice key, uint64_t now_ms);

/* Returns when the entry was last stored or used, or 0 if there is no such entry. */
uint64_t entries_last_use_ms(struct db *db, struct slice key);

/* Removes a damaged entry, its module, and the other entries that share that module. */
void entries_drop_damaged(struct db *db, struct slice key);

/*
 * Removes the least recently used entry, and sets `used_ms` to the time of its last use. Returns
 * false if there is no entry to remove.
 */
bool entries_evict(struct db *db, uint64_t *used_ms);

/* Counts the entries that have `is_listed`. */
uint64_t entries_count(struct db *db);

struct entries_shareable {
    uint64_t count;             /* the results that have remote keys */
    uint64_t without_key_count; /* the results that have none */
};

struct entries_shareable entries_count_shareable(struct db *db);

struct entry_name {
    int64_t id;
    struct slice key;
    struct slice remote_keys;
};

struct entry_names {
    VEC_FIELDS(struct entry_name);
};

/* Lists up to `limit` entries that have remote keys and an id above `after_id`, in order of id. */
struct entry_names entries_list_shareable(struct db *db, struct arena *arena, int64_t after_id,
                                          size_t limit);

struct entries_audit {
    uint64_t checked;
    uint64_t damaged;
};

/* Reads every entry, and removes the damaged ones. */
struct entries_audit entries_verify(struct db *db);

void entries_clear(struct db *db);

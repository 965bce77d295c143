/*
 * The cache's entries, and the modules that they share. A module is stored once, under the hash of
 * its bytes, which is also its checksum. An entry's checksum covers that hash, its key, its record
 * and its remote keys.
 */
#pragma once

#include "cache/db.h"

struct entry {
    struct slice record; /* all but the module, such as an encoded result (proto/result.h) */
    struct slice module; /* may be empty */
    bool is_listed;      /* reports count it: it is a result, and no intermediate step */
    /*
     * A result's SHA-256 key in a team cache, followed by its marker's if it needs one (see
     * remote/envelope.h). Empty for other entries, and for results that format 1 stored.
     */
    struct slice remote_keys;
    /* The module under zstd, if it came that way, so that it is not compressed again; or empty. */
    struct slice packed_module;
};

struct entry entry_copy(struct arena *arena, const struct entry *entry);

struct slice entry_pack_module(const struct entry *entry, struct compressor *compressor,
                               struct arena *arena);

enum entry_status { ENTRY_ABSENT, ENTRY_FOUND, ENTRY_DAMAGED };

enum entry_status entries_get(struct db *db, struct arena *arena, struct slice key,
                              struct entry *entry);

/* False if the database refused it. */
bool entries_put(struct db *db, struct slice key, const struct entry *entry, uint64_t now_ms);

/* Records a use of the entry, which delays its eviction. */
void entries_touch(struct db *db, struct slice key, uint64_t now_ms);

/* When the entry was last stored or used; 0 if there is none. */
uint64_t entries_last_use_ms(struct db *db, struct slice key);

/* Removes a damaged entry, its module, and the other entries that share that module. */
void entries_drop_damaged(struct db *db, struct slice key);

/* Removes the least recently used entry, and gives the time of that use. False if none is left. */
bool entries_evict(struct db *db, uint64_t *used_ms);

/* Counts the entries that have `is_listed`. */
uint64_t entries_count(struct db *db);

struct entries_shareable {
    uint64_t count;             /* of the results that have remote keys */
    uint64_t without_key_count; /* of those that have none */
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

/* Up to `limit` of the entries that have remote keys, in the order of their ids, after `after_id`.
 */
struct entry_names entries_list_shareable(struct db *db, struct arena *arena, int64_t after_id,
                                          size_t limit);

struct entries_audit {
    uint64_t checked;
    uint64_t damaged;
};

/* Reads every entry, and drops those that are damaged. */
struct entries_audit entries_verify(struct db *db);

void entries_clear(struct db *db);

#include "cache/entries.h"

#include "proto/wire.h"

enum { NO_MODULE = 0 };

struct entry entry_copy(struct arena *arena, const struct entry *entry)
{
    return (struct entry){arena_copy(arena, entry->record), arena_copy(arena, entry->module),
                          entry->is_listed, arena_copy(arena, entry->remote_keys),
                          arena_copy(arena, entry->packed_module)};
}

static struct hash checksum_of(struct slice key, const struct entry *entry,
                               struct slice module_hash)
{
    const struct hash record_hash = hash_of(entry->record);
    struct buf fields = {0};
    wire_put_bytes(&fields, key);
    wire_put_bytes(&fields, SLICE_OVER(record_hash));
    wire_put_bytes(&fields, module_hash);
    /* For an entry without remote keys, this gives the same checksum as database format 1. */
    buf_append(&fields, entry->remote_keys);
    const struct hash checksum = hash_of(buf_slice(&fields));
    buf_close(&fields);
    return checksum;
}

static bool read_row(struct db *db, struct arena *arena, struct slice key, sqlite3_stmt *row,
                     struct entry *entry)
{
    *entry = (struct entry){.record = arena_copy(arena, db_column(row, 1)),
                            .remote_keys = arena_copy(arena, db_column(row, 4))};
    const struct slice module_hash = db_column(row, 2);
    const struct hash checksum = checksum_of(key, entry, module_hash);
    if (!slice_equal(SLICE_OVER(checksum), db_column(row, 0)))
        return false;
    if (module_hash.size == 0)
        return true;
    if (!compressor_decompress(&db->compressor, arena, db_column(row, 3), &entry->module))
        return false;
    const struct hash actual = hash_of(entry->module);
    return slice_equal(SLICE_OVER(actual), module_hash);
}

enum entry_status entries_get(struct db *db, struct arena *arena, struct slice key,
                              struct entry *entry)
{
    sqlite3_stmt *row = db_query(db,
                                 "SELECT checksum, record, hash, packed, remote_keys FROM entries"
                                 " LEFT JOIN modules ON modules.id = module WHERE key = ?",
                                 DB_VALUES(DB_BLOB(key)));
    if (!db_next(db, row))
        return ENTRY_ABSENT;
    const bool is_valid = read_row(db, arena, key, row, entry);
    db_finish(row);
    return is_valid ? ENTRY_FOUND : ENTRY_DAMAGED;
}

/* Reuses the compressed form if the module arrived with one. */
struct slice entry_pack_module(const struct entry *entry, struct compressor *compressor,
                               struct arena *arena)
{
    return entry->packed_module.size > 0 ? entry->packed_module
                                         : compressor_compress(compressor, arena, entry->module);
}

/* Returns the id of the module's row, or NO_MODULE on failure. */
static int64_t put_module(struct db *db, struct slice hash, const struct entry *entry)
{
    int64_t id = db_integer(db, "SELECT id FROM modules WHERE hash = ?", DB_VALUES(DB_BLOB(hash)));
    if (id != NO_MODULE)
        return id;
    struct arena arena = {0};
    const struct slice packed = entry_pack_module(entry, &db->compressor, &arena);
    if (db_run(db, "INSERT OR IGNORE INTO modules (hash, packed) VALUES (?, ?)",
               DB_VALUES(DB_BLOB(hash), DB_BLOB(packed))) &&
        sqlite3_changes(db->handle) > 0)
        id = sqlite3_last_insert_rowid(db->handle);
    arena_close(&arena);
    return id;
}

static int64_t module_of(struct db *db, struct slice key)
{
    return db_integer(db, "SELECT module FROM entries WHERE key = ?", DB_VALUES(DB_BLOB(key)));
}

static void release_module(struct db *db, int64_t module)
{
    if (module != NO_MODULE)
        db_run(db,
               "DELETE FROM modules WHERE id = ?1"
               " AND NOT EXISTS (SELECT 1 FROM entries WHERE module = ?1)",
               DB_VALUES(DB_INT(module)));
}

bool entries_put(struct db *db, struct slice key, const struct entry *entry, uint64_t now_ms)
{
    const struct hash hash = hash_of(entry->module);
    const struct slice module_hash = entry->module.size > 0 ? SLICE_OVER(hash) : SLICE("");
    const int64_t module = entry->module.size > 0 ? put_module(db, module_hash, entry) : NO_MODULE;
    if (entry->module.size > 0 && module == NO_MODULE)
        return false;

    const int64_t replaced = module_of(db, key);
    const struct hash checksum = checksum_of(key, entry, module_hash);
    const bool is_put = db_run(db,
                               "INSERT OR REPLACE INTO entries"
                               " (key, used, module, is_listed, checksum, record, remote_keys)"
                               " VALUES (?, ?, ?, ?, ?, ?, ?)",
                               DB_VALUES(DB_BLOB(key), DB_INT(now_ms), DB_INT(module),
                                         DB_INT(entry->is_listed), DB_BLOB(SLICE_OVER(checksum)),
                                         DB_BLOB(entry->record), DB_BLOB(entry->remote_keys)));
    release_module(db, replaced);
    return is_put;
}

void entries_touch(struct db *db, struct slice key, uint64_t now_ms)
{
    db_run(db, "UPDATE entries SET used = ? WHERE key = ?",
           DB_VALUES(DB_INT(now_ms), DB_BLOB(key)));
}

uint64_t entries_last_use_ms(struct db *db, struct slice key)
{
    return (uint64_t)db_integer(db, "SELECT max(used) FROM entries WHERE key = ?",
                                DB_VALUES(DB_BLOB(key)));
}

void entries_drop_damaged(struct db *db, struct slice key)
{
    const int64_t module = module_of(db, key);
    db_run(db, "DELETE FROM entries WHERE key = ?", DB_VALUES(DB_BLOB(key)));
    if (module != NO_MODULE) {
        db_run(db, "DELETE FROM entries WHERE module = ?", DB_VALUES(DB_INT(module)));
        release_module(db, module);
    }
}

bool entries_evict(struct db *db, uint64_t *used_ms)
{
    sqlite3_stmt *row =
        db_query(db, "SELECT id, module, used FROM entries ORDER BY used LIMIT 1", DB_NO_VALUES);
    if (!db_next(db, row))
        return false;
    const int64_t id = sqlite3_column_int64(row, 0);
    const int64_t module = sqlite3_column_int64(row, 1);
    *used_ms = (uint64_t)sqlite3_column_int64(row, 2);
    db_finish(row);
    if (!db_run(db, "DELETE FROM entries WHERE id = ?", DB_VALUES(DB_INT(id))) ||
        sqlite3_changes(db->handle) == 0)
        return false;
    release_module(db, module);
    return true;
}

uint64_t entries_count(struct db *db)
{
    return (uint64_t)db_integer(db, "SELECT sum(is_listed) FROM entries", DB_NO_VALUES);
}

/*
 * The SQL condition for an entry that can be uploaded. It checks the sizes of the keys, because the
 * queries that use it do not verify checksums, and so may read a damaged row.
 */
#define IS_SHAREABLE \
    "length(CAST(key AS BLOB)) = 16 AND length(CAST(remote_keys AS BLOB)) IN (32, 64)"

struct entries_shareable entries_count_shareable(struct db *db)
{
    const uint64_t count =
        (uint64_t)db_integer(db, "SELECT count(*) FROM entries WHERE " IS_SHAREABLE, DB_NO_VALUES);
    const uint64_t result_count = entries_count(db);
    return (struct entries_shareable){count, result_count - MIN_OF(count, result_count)};
}

struct entry_names entries_list_shareable(struct db *db, struct arena *arena, int64_t after_id,
                                          size_t limit)
{
    struct entry_names names = {0};
    sqlite3_stmt *row = db_query(db,
                                 "SELECT id, key, remote_keys FROM entries"
                                 " WHERE id > ? AND " IS_SHAREABLE " ORDER BY id LIMIT ?",
                                 DB_VALUES(DB_INT(after_id), DB_INT(limit)));
    while (db_next(db, row)) {
        const struct entry_name name = {sqlite3_column_int64(row, 0),
                                        arena_copy(arena, db_column(row, 1)),
                                        arena_copy(arena, db_column(row, 2))};
        VEC_PUSH(arena, &names, name);
    }
    return names;
}

struct entries_audit entries_verify(struct db *db)
{
    struct entries_audit audit = {0};
    struct arena arena = {0};
    VEC(struct slice) damaged = {0};
    sqlite3_stmt *row =
        db_query(db,
                 "SELECT checksum, record, hash, packed, remote_keys, key FROM entries"
                 " LEFT JOIN modules ON modules.id = module",
                 DB_NO_VALUES);
    for (; db_next(db, row); audit.checked++) {
        struct arena scratch = {0};
        struct entry entry;
        if (!read_row(db, &scratch, db_column(row, 5), row, &entry))
            VEC_PUSH(&arena, &damaged, arena_copy(&arena, db_column(row, 5)));
        arena_close(&scratch);
    }
    audit.damaged = damaged.count;
    for (size_t i = 0; i < damaged.count; i++)
        entries_drop_damaged(db, damaged.items[i]);
    arena_close(&arena);
    return audit;
}

void entries_clear(struct db *db)
{
    db_script(db, "DELETE FROM entries; DELETE FROM modules;");
}

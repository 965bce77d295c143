/*
 * The local cache, as an event loop uses it. Reads are synchronous, on the loop's thread. Writes
 * are queued, and another thread compresses and commits them in batches, so no reply waits for one.
 *
 * If the database cannot be used, every call still works: nothing is found or kept, and `problem`
 * says why. If the file is deleted or replaced, the store opens whatever its path then names.
 */
#pragma once

#include "cache/entries.h"
#include "cache/files.h"
#include "proto/base/list.h"

#include <uv.h>

struct store_operation;

/* Work for the writing thread. Embed it in a struct of your own. */
struct store_operation {
    /* Runs on the writing thread. It is skipped if the database is not open. */
    void (*run)(struct store_operation *operation, struct db *db);
    /* Runs afterwards, on the loop. It may free the operation. */
    void (*done)(struct store_operation *operation);
    size_t record_size; /* the bytes of record that a write adds; 0 if they are few */
    size_t module_size; /* the bytes of module, before compression */
    bool is_committed;  /* set for a write, before `done` */
    struct list link;
};

/* The operations that the writing thread runs in one go. */
struct store_batch {
    struct list writes;  /* run in transactions */
    struct list queries; /* run after the writes are committed */
    uint64_t max_size;
    bool compacts;   /* it also returns free pages to the file system */
    bool is_awaited; /* someone waits for one of the writes */
};

struct store {
    const char *path; /* null for a store that never opens */
    uint64_t max_size;
    char problem[160]; /* why it is not open or not writing; empty if all is well */
    /* Optional. While it returns false, another process has the path, so it is not reopened. */
    bool (*owns_path)(struct store *store);

    struct db reader; /* the loop's connection */
    struct db writer; /* the writing thread's, while `is_writing` */
    struct db_files files;
    uint64_t check_at_ms; /* when a read next checks that the files were not replaced */
    uint64_t reopen_at_ms;
    struct table unwritten; /* entries that are not committed yet, by key */
    size_t unwritten_size;
    struct table touched; /* keys whose use the next batch will record */

    struct store_batch next;
    struct store_batch running;
    bool is_writing;
    bool is_closing;
    uv_timer_t timer;
    uv_work_t work;
};

/* Borrows `path`. */
void store_init(struct store *store, uv_loop_t *loop, const char *path, uint64_t max_size);

/* Finishes the writes, and then closes. Run the loop until it ends before freeing the struct. */
void store_close(struct store *store);

bool store_is_open(const struct store *store);

/* Finds an entry, and records its use. A damaged entry is not found, and is removed. */
bool store_get(struct store *store, struct arena *arena, struct slice key, struct entry *entry);

/* Like store_get(), but does not count as a use, so it leaves the order of eviction as it is. */
bool store_peek(struct store *store, struct arena *arena, struct slice key, struct entry *entry);

/* Copies its arguments. False if the store is closed, or too far behind to take more bytes. */
bool store_put(struct store *store, struct slice key, const struct entry *entry);

/* Runs `operation` within a transaction of the next batch. */
void store_write(struct store *store, struct store_operation *operation);

/* Like store_write(), but the batch starts without the usual delay. */
void store_write_now(struct store *store, struct store_operation *operation);

/* Runs `operation` as soon as all earlier writes are committed. */
void store_query(struct store *store, struct store_operation *operation);

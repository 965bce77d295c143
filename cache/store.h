/*
 * The local cache, for use from an event loop. Reads are synchronous, and run on the loop's thread.
 * Writes are queued, and a writing thread compresses and commits them in batches, so that no reply
 * waits for a write.
 *
 * If the database cannot be used, every call still works: nothing is found or kept, and `problem`
 * says why. If the file is deleted or replaced, the store opens the file that is then at its path.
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
    /* Runs afterwards, on the loop's thread. It may free the operation. */
    void (*done)(struct store_operation *operation);
    size_t record_size; /* the size of the record that a write adds, or 0 if negligible */
    size_t module_size; /* the size of the module that a write adds, before compression */
    bool is_committed;  /* whether a write was committed; set before `done` runs */
    struct list link;
};

/* The operations that the writing thread runs together. */
struct store_batch {
    struct list writes;  /* run in transactions */
    struct list queries; /* run after the writes are committed */
    uint64_t max_size;
    bool compacts;   /* the batch also returns free pages to the file system */
    bool is_awaited; /* a caller is waiting for one of the writes */
};

struct store {
    const char *path; /* null for a store that never opens */
    uint64_t max_size;
    char problem[160]; /* why the store is not open or not writing, or empty */
    /*
     * Optional. Returns false while another process owns the database's path. The store does not
     * reopen the database during that time.
     */
    bool (*owns_path)(struct store *store);

    struct db reader; /* the loop's connection */
    struct db writer; /* the writing thread's connection, while `is_writing` */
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

/* Opens the store. Borrows `path` until the store has closed. */
void store_init(struct store *store, uv_loop_t *loop, const char *path, uint64_t max_size);

/*
 * Finishes the queued writes, and then closes. Run the loop to its end before freeing the struct.
 */
void store_close(struct store *store);

bool store_is_open(const struct store *store);

/* Finds an entry, and records its use. A damaged entry is not found, and is removed. */
bool store_get(struct store *store, struct arena *arena, struct slice key, struct entry *entry);

/* Like store_get(), but does not record a use, so the order of eviction does not change. */
bool store_peek(struct store *store, struct arena *arena, struct slice key, struct entry *entry);

/*
 * Queues a copy of the entry. Returns false if the store is closed, or if too many bytes are
 * already waiting to be written.
 */
bool store_put(struct store *store, struct slice key, const struct entry *entry);

/* Runs `operation` within a transaction of the next batch. */
void store_write(struct store *store, struct store_operation *operation);

/* Like store_write(), but the batch starts without the usual delay. */
void store_write_now(struct store *store, struct store_operation *operation);

/* Runs `operation` as soon as all earlier writes are committed. */
void store_query(struct store *store, struct store_operation *operation);

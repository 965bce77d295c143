/*
 * The cache, as an event loop uses it. Reads happen at once, on the loop. Writes are gathered, and
 * a thread compresses and commits them in batches, so no reply waits for the disk.
 *
 * A store that cannot use its file is still a store: it finds nothing, keeps nothing, and says why.
 * If the file is deleted or replaced, the store moves on to whatever its path then names.
 */
#pragma once

#include "cache/entries.h"
#include "cache/files.h"
#include "proto/base/list.h"

#include <uv.h>

struct store_operation;

/* Work for the writing thread. Embed it in a struct of your own. */
struct store_operation {
    /* On that thread. It is skipped if the database is not open. */
    void (*run)(struct store_operation *operation, struct db *db);
    /* Afterwards, on the loop. It may free the operation. */
    void (*done)(struct store_operation *operation);
    size_t record_size; /* that a write adds, if it is worth making room for */
    size_t module_size; /* likewise, before compression */
    bool is_committed;  /* set for a write, before `done` */
    struct list link;
};

struct store_batch {
    struct list writes;  /* in transactions */
    struct list queries; /* after them */
    uint64_t max_size;
    bool compacts;
    bool is_awaited; /* someone waits for one of the writes */
};

struct store {
    const char *path; /* null for a store that never opens */
    uint64_t max_size;
    char problem[160]; /* why it is not open or not writing; empty if all is well */
    /* Optional. While it says no, the path is another process's, and is not opened again. */
    bool (*owns_path)(struct store *store);

    struct db reader;
    struct db writer;
    struct db_files files;
    uint64_t check_at_ms; /* when a read next looks at the files */
    uint64_t reopen_at_ms;
    struct table unwritten; /* of struct put, by key */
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

/* Counts as a use. A damaged entry is absent, and is removed. */
bool store_get(struct store *store, struct arena *arena, struct slice key, struct entry *entry);

/* Copies its arguments. False if the store is closed, or too far behind to take more. */
bool store_put(struct store *store, struct slice key, const struct entry *entry);

/* Runs `operation` within a transaction of the next batch. */
void store_write(struct store *store, struct store_operation *operation);

/* The same, and the batch starts as soon as it can. */
void store_write_now(struct store *store, struct store_operation *operation);

/* Runs `operation` as soon as all earlier writes are committed. */
void store_query(struct store *store, struct store_operation *operation);

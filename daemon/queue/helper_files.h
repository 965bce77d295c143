/* The sources and headers that a helper has fetched. They are kept in memory, by SHA-256. */
#pragma once

#include "cache/sha256.h"
#include "daemon/queue/session.h"
#include "proto/base/list.h"
#include "proto/base/table.h"
#include "proto/request.h"

enum helper_file_state { HELPER_FILE_FETCHING, HELPER_FILE_READY, HELPER_FILE_MISSING };

struct helper_file {
    struct content content;
    struct sha256 digest;
    enum helper_file_state state;
    size_t user_count;
    struct list link; /* in the `fetching` or `unused` list of struct helper_files */
    struct buf bytes;
};

struct helper_files {
    struct table by_digest;
    struct list fetching; /* in the order in which their replies will arrive */
    struct list unused;   /* the least recently used first */
    size_t unused_size;
};

void helper_files_init(struct helper_files *files);

/* Forgets every file. No file may be in use, and no reply to a fetch may follow. */
void helper_files_clear(struct helper_files *files);

/*
 * Returns the file whose SHA-256 is `digest`, which the caller must release. If the file has to be
 * fetched from Redis, `on_reply` is called later, and must pass its reply to helper_files_take().
 */
struct helper_file *helper_files_get(struct helper_files *files, const struct sha256 *digest,
                                     struct session *session, session_reply_fn *on_reply);
void helper_files_take(struct helper_files *files, const redisReply *reply);
void helper_files_release(struct helper_files *files, struct helper_file *file);

/* For these two functions, `content` must point to the `content` member of a struct helper_file. */
struct helper_file *helper_file_of(struct content *content);
struct slice helper_file_digest(struct content *content);

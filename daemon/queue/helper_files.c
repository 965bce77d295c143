#include "daemon/queue/helper_files.h"

#include "daemon/queue/layout.h"
#include "daemon/queue/messages.h"
#include "daemon/queue/replies.h"

#include <stdlib.h>

enum { MAX_UNUSED_SIZE = 64 << 20 };

void helper_files_init(struct helper_files *files)
{
    *files = (struct helper_files){0};
    list_init(&files->fetching);
    list_init(&files->unused);
}

static void forget_first(struct helper_files *files, struct list *list)
{
    struct helper_file *file = CONTAINER_OF(list_shift(list), struct helper_file, link);
    if (list == &files->unused)
        files->unused_size -= sizeof *file + file->bytes.size;
    table_remove(&files->by_digest, SLICE_OVER(file->digest));
    buf_close(&file->bytes);
    free(file);
}

void helper_files_clear(struct helper_files *files)
{
    while (!list_is_empty(&files->fetching))
        forget_first(files, &files->fetching);
    while (!list_is_empty(&files->unused))
        forget_first(files, &files->unused);
    table_close(&files->by_digest);
}

struct helper_file *helper_files_get(struct helper_files *files, const struct sha256 *digest,
                                     struct session *session, session_reply_fn *on_reply)
{
    struct helper_file *file = table_get(&files->by_digest, SLICE_OVER(*digest));
    if (file == NULL) {
        file = MEM_NEW(struct helper_file);
        /* The pending fetch counts as one user, until helper_files_take() releases the file. */
        *file = (struct helper_file){.digest = *digest, .user_count = 1};
        table_put(&files->by_digest, SLICE_OVER(*digest), file);
        list_append(&files->fetching, &file->link);
        struct arena arena = {0};
        session_send(&session->commands, on_reply, 0, "GET " QUEUE_FILE_PREFIX "%s",
                     hash_hex(&arena, SLICE_OVER(*digest)));
        arena_close(&arena);
    } else if (file->user_count == 0) {
        list_remove(&file->link);
        files->unused_size -= sizeof *file + file->bytes.size;
    }
    file->user_count++;
    return file;
}

void helper_files_take(struct helper_files *files, const redisReply *reply)
{
    struct helper_file *file = CONTAINER_OF(list_shift(&files->fetching), struct helper_file, link);
    const struct slice bytes = reply_bytes(reply);
    const struct sha256 digest =
        sha256_of(bytes.size <= QUEUE_MAX_SOURCES_SIZE ? bytes : SLICE(""));
    if (bytes.size <= QUEUE_MAX_SOURCES_SIZE &&
        slice_equal(SLICE_OVER(digest), SLICE_OVER(file->digest))) {
        file->state = HELPER_FILE_READY;
        buf_append(&file->bytes, bytes);
        file->content.bytes = buf_slice(&file->bytes);
    } else {
        file->state = HELPER_FILE_MISSING;
        table_remove(&files->by_digest, SLICE_OVER(file->digest));
    }
    helper_files_release(files, file);
}

void helper_files_release(struct helper_files *files, struct helper_file *file)
{
    if (--file->user_count > 0)
        return;
    if (file->state == HELPER_FILE_MISSING) {
        free(file);
        return;
    }
    list_append(&files->unused, &file->link);
    files->unused_size += sizeof *file + file->bytes.size;
    while (files->unused_size > MAX_UNUSED_SIZE)
        forget_first(files, &files->unused);
}

struct helper_file *helper_file_of(struct content *content)
{
    return CONTAINER_OF(content, struct helper_file, content);
}

struct slice helper_file_digest(struct content *content)
{
    return SLICE_OVER(helper_file_of(content)->digest);
}

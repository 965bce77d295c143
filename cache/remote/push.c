#include "cache/remote/push.h"

#include <stdio.h>

enum { PAGE_LENGTH = 256 };

static void end_push(struct push *push)
{
    arena_close(&push->arena);
    remote_release(push->remote);
    push->on_end(push);
}

static void on_upload_end(struct upload_waiter *waiter, enum upload_outcome outcome,
                          const char *cause)
{
    struct push *push = CONTAINER_OF(waiter, struct push, waiter);
    /*
     * Uploads that were dropped because of errors are the first to end. Their cause says only that
     * they were dropped, so report the uploader's last error instead.
     */
    const struct health *health = &push->remote->pusher.health;
    if (push->counts[outcome]++ == 0 && outcome == UPLOAD_FAILED)
        snprintf(push->cause, sizeof push->cause, "%s",
                 health->errors > 0 ? health->last_error : cause);
    if (--push->pending_count == 0)
        end_push(push);
}

static void read_page(struct store_operation *operation, struct db *db)
{
    struct push *push = CONTAINER_OF(operation, struct push, operation);
    if (push->position == 0)
        push->totals = entries_count_shareable(db);
    push->page = entries_list_shareable(db, &push->arena, push->position, PAGE_LENGTH);
    push->is_page_read = db->error == SQLITE_OK;
}

static void offer_page(struct store_operation *operation)
{
    struct push *push = CONTAINER_OF(operation, struct push, operation);
    const struct entry_names *page = &push->page;
    struct uploader *pusher = &push->remote->pusher;
    push->position = page->count > 0 ? (uint32_t)page->items[page->count - 1].id : 0;
    push->pending_count = page->count;
    if (!push->is_page_read)
        snprintf(push->cause, sizeof push->cause, "the local cache cannot be read");
    if (page->count == 0) {
        end_push(push);
        return;
    }
    /* A user is waiting for the push, so forget earlier errors and any backoff. */
    pusher->health = (struct health){0};
    uploader_flush(pusher);
    for (size_t i = 0; i < page->count; i++)
        uploader_offer(pusher, push->store, page->items[i].key, page->items[i].remote_keys,
                       &push->waiter);
}

void push_start(struct push *push)
{
    remote_retain(push->remote);
    push->waiter.on_end = on_upload_end;
    push->operation = (struct store_operation){.run = read_page, .done = offer_page};
    store_query(push->store, &push->operation);
}

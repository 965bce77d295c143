#include "cache/remote/uploader.h"

#include "cache/remote/envelope.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 8,
    MAX_ATTEMPTS = 3,
    MAX_PENDING_SIZE = 48 << 20,
    MAX_KNOWN_COUNT = 500000,
    OFFER_DELAY_MS = 20,
};

struct upload {
    struct transfer transfer;
    struct uploader *uploader;
    struct upload_waiter *waiter; /* may be null */
    struct sha256 keys[2];        /* the entry's key, and its marker's key if it has one */
    size_t key_count;
    bool is_missing[2];  /* whether the remote may still lack each key */
    struct store *store; /* the store that holds the entry; null once `entry` is set */
    struct hash local_key;
    struct entry entry;
    struct arena arena;
    unsigned attempts;
    struct list unfinished_link;
    bool is_erasure;
    bool is_uncounted;        /* the entry is not a result, so the statistics leave it out */
    atomic_bool is_withdrawn; /* its key has been erased, so the entry must not be sent */

    /* The three members below are the outcome of the last call of run() on a pool thread. */
    bool has_run;
    unsigned sent_count;
    const char *cause;
};

static struct slice keys_of(const struct upload *upload)
{
    return (struct slice){(const char *)upload->keys, upload->key_count * sizeof *upload->keys};
}

static size_t held_size(const struct upload *upload)
{
    return upload->store != NULL
               ? 0
               : sizeof *upload + upload->entry.record.size + upload->entry.module.size;
}

/*
 * Transfers `upload->keys[index]`. If the entry has not been read from the local store yet, this
 * function only asks whether the remote has the key. Otherwise it uploads the entry or its marker.
 */
static void transfer_key(struct upload *upload, struct backend *backend, size_t index)
{
    static const struct entry marker = {0};
    struct arena scratch = {0};
    const struct sha256 *key = &upload->keys[index];
    struct backend_call call = {.arena = &scratch, .name = hash_hex(&scratch, SLICE_OVER(*key))};
    enum backend_status status = BACKEND_ABSENT;
    if (upload->store == NULL) {
        call.body = envelope_encode(&scratch, key, index == 0 ? &upload->entry : &marker);
        status = backend->put(backend, &call) == BACKEND_DONE ? BACKEND_DONE : BACKEND_FAILED;
        upload->sent_count += status == BACKEND_DONE && !upload->is_uncounted;
    } else if (backend->has != NULL) {
        status = backend->has(backend, &call);
    }
    upload->is_missing[index] = status != BACKEND_DONE;
    if (status == BACKEND_FAILED)
        upload->cause =
            arena_printf(&upload->arena, "upload: %s", call.cause != NULL ? call.cause : "refused");
    arena_close(&scratch);
}

static void run(struct transfer *transfer, struct backend *backend)
{
    struct upload *upload = CONTAINER_OF(transfer, struct upload, transfer);
    upload->has_run = true;
    upload->cause = NULL;
    if (upload->is_withdrawn)
        upload->is_missing[0] = upload->is_missing[1] = false;
    for (size_t i = 0; i < upload->key_count && upload->cause == NULL; i++) {
        if (upload->is_missing[i])
            transfer_key(upload, backend, i);
    }
}

static void finish(struct upload *upload, enum upload_outcome outcome)
{
    struct uploader *uploader = upload->uploader;
    if (outcome == UPLOAD_FAILED || outcome == UPLOAD_EVICTED)
        table_remove(&uploader->known, keys_of(upload));
    if (table_get(&uploader->sending, SLICE_OVER(upload->keys[0])) == upload)
        table_remove(&uploader->sending, SLICE_OVER(upload->keys[0]));
    uploader->erasure_count -= upload->is_erasure;
    uploader->pending_size -= held_size(upload);
    list_remove(&upload->unfinished_link);
    if (upload->waiter != NULL)
        upload->waiter->on_end(upload->waiter, outcome, upload->cause);
    arena_close(&upload->arena);
    free(upload);
}

/*
 * Returns whether no more transfers will run. A pool that is paused during a flush is never
 * resumed, so a new transfer would wait for ever.
 */
static bool has_given_up(const struct uploader *uploader)
{
    return uploader->pool.is_stopping || (uploader->is_flushing && uploader->pool.is_paused);
}

static void drop(struct upload *upload)
{
    upload->cause = "upload: dropped, as the remote is failing";
    upload->uploader->observer->on_error(upload->uploader->observer, upload->cause);
    finish(upload, UPLOAD_FAILED);
}

static void resume(uv_timer_t *timer)
{
    transfer_pool_pause(&CONTAINER_OF(timer, struct uploader, resume_timer)->pool, false);
}

static void retry_or_fail(struct uploader *uploader, struct upload *upload)
{
    struct health *health = &uploader->health;
    const uint64_t now_ms = uv_now(uploader->resume_timer.loop);
    health_note_error(health, upload->cause, now_ms);
    uploader->observer->on_error(uploader->observer, upload->cause);
    if (health_is_backing_off(health, now_ms)) {
        transfer_pool_pause(&uploader->pool, true);
        if (uploader->is_flushing)
            transfer_pool_drop_waiting(&uploader->pool);
        else
            uv_timer_start(&uploader->resume_timer, resume, health->retry_at_ms - now_ms, 0);
    }
    if (++upload->attempts < MAX_ATTEMPTS && !has_given_up(uploader))
        transfer_pool_submit(&uploader->pool, &upload->transfer);
    else
        finish(upload, UPLOAD_FAILED);
}

/*
 * Reads an entry that the remote lacks from the local store, and uploads it. The entry is read this
 * late, and goes to the front of the queue, so that few entries are in memory at a time.
 */
static void send_from_store(struct uploader *uploader, struct upload *upload)
{
    if (has_given_up(uploader)) {
        drop(upload);
    } else if (store_peek(upload->store, &upload->arena, SLICE_OVER(upload->local_key),
                          &upload->entry) &&
               slice_equal(upload->entry.remote_keys, keys_of(upload))) {
        upload->store = NULL;
        uploader->pending_size += held_size(upload);
        transfer_pool_submit_first(&uploader->pool, &upload->transfer);
    } else {
        finish(upload, UPLOAD_EVICTED);
    }
}

static void submit_erasures(struct uploader *uploader)
{
    while (!list_is_empty(&uploader->unfinished)) {
        struct upload *first =
            CONTAINER_OF(uploader->unfinished.next, struct upload, unfinished_link);
        if (!first->is_erasure)
            return;
        list_shift(&uploader->unfinished);
        if (has_given_up(uploader))
            drop(first);
        else
            transfer_pool_submit(&uploader->pool, &first->transfer);
    }
}

static void done(struct transfer *transfer)
{
    struct upload *upload = CONTAINER_OF(transfer, struct upload, transfer);
    struct uploader *uploader = upload->uploader;
    const bool has_run = upload->has_run;
    upload->has_run = false;
    for (; upload->sent_count > 0; upload->sent_count--) {
        uploader->sent_count++;
        uploader->observer->on_upload(uploader->observer);
    }
    if (!has_run || (upload->cause != NULL && uploader->pool.is_stopping)) {
        drop(upload);
    } else if (upload->cause != NULL) {
        retry_or_fail(uploader, upload);
    } else {
        uploader->progress_ms = uv_now(uploader->resume_timer.loop);
        if (upload->is_missing[0] || upload->is_missing[1]) {
            send_from_store(uploader, upload);
        } else {
            health_note_success(&uploader->health);
            finish(upload, upload->store == NULL ? UPLOAD_SENT : UPLOAD_PRESENT);
        }
    }
    submit_erasures(uploader);
}

static void submit_offers(uv_timer_t *timer)
{
    struct uploader *uploader = CONTAINER_OF(timer, struct uploader, offer_timer);
    for (; uploader->offer_count > 0; uploader->offer_count--)
        transfer_pool_submit(&uploader->pool,
                             CONTAINER_OF(list_shift(&uploader->offers), struct transfer, link));
    if (has_given_up(uploader))
        transfer_pool_drop_waiting(&uploader->pool);
}

void uploader_init(struct uploader *uploader, uv_loop_t *loop, const struct remote_config *config,
                   struct remote_observer *observer)
{
    *uploader = (struct uploader){.observer = observer};
    list_init(&uploader->offers);
    list_init(&uploader->unfinished);
    transfer_pool_init(&uploader->pool, loop, config, THREADS);
    uv_timer_init(loop, &uploader->offer_timer);
    uv_timer_init(loop, &uploader->resume_timer);
}

void uploader_close(struct uploader *uploader)
{
    transfer_pool_close(&uploader->pool);
    while (!list_is_empty(&uploader->offers))
        drop(CONTAINER_OF(list_shift(&uploader->offers), struct upload, transfer.link));
    submit_erasures(uploader);
    table_close(&uploader->known);
    table_close(&uploader->sending);
    uv_close((uv_handle_t *)&uploader->offer_timer, NULL);
    uv_close((uv_handle_t *)&uploader->resume_timer, NULL);
}

/*
 * Remembers the keys, and returns whether they are new. The set is emptied when it is full, which
 * only means that the remote is asked about some keys again.
 */
static bool remember(struct uploader *uploader, struct slice remote_keys)
{
    if (uploader->known.count >= MAX_KNOWN_COUNT)
        table_close(&uploader->known);
    return table_add(&uploader->known, remote_keys);
}

static struct upload *new_upload(struct uploader *uploader, struct slice remote_keys)
{
    struct upload *upload = MEM_NEW(struct upload);
    assert(remote_keys.size == sizeof *upload->keys || remote_keys.size == sizeof upload->keys);
    const size_t key_count = remote_keys.size / sizeof *upload->keys;
    *upload = (struct upload){.transfer = {.run = run, .done = done},
                              .uploader = uploader,
                              .key_count = key_count,
                              .is_missing = {true, key_count > 1}};
    memcpy(upload->keys, remote_keys.data, remote_keys.size);
    list_append(&uploader->unfinished, &upload->unfinished_link);
    table_put(&uploader->sending, SLICE_OVER(upload->keys[0]), upload);
    return upload;
}

void uploader_put(struct uploader *uploader, const struct entry *entry)
{
    if (uploader->pending_size > MAX_PENDING_SIZE) {
        uploader->observer->on_error(uploader->observer,
                                     "upload: dropped, as too many are waiting");
        return;
    }
    remember(uploader, entry->remote_keys);
    struct upload *upload = new_upload(uploader, entry->remote_keys);
    upload->is_uncounted = !entry->is_listed;
    upload->entry = entry_copy(&upload->arena, entry);
    uploader->pending_size += held_size(upload);
    transfer_pool_submit(&uploader->pool, &upload->transfer);
}

void uploader_erase(struct uploader *uploader, const struct sha256 *key)
{
    struct upload *earlier = table_get(&uploader->sending, SLICE_OVER(*key));
    if (earlier != NULL)
        earlier->is_withdrawn = true;
    struct upload *upload = new_upload(uploader, SLICE_OVER(*key));
    upload->is_erasure = true;
    uploader->erasure_count++;
    uploader->pending_size += held_size(upload);
    submit_erasures(uploader);
}

void uploader_note_present(struct uploader *uploader, struct slice remote_keys)
{
    remember(uploader, remote_keys);
}

void uploader_offer(struct uploader *uploader, struct store *store, struct slice key,
                    struct slice remote_keys, struct upload_waiter *waiter)
{
    if (waiter == NULL && !remember(uploader, remote_keys))
        return;
    struct upload *upload = new_upload(uploader, remote_keys);
    assert(key.size == sizeof upload->local_key);
    memcpy(&upload->local_key, key.data, key.size);
    upload->store = store;
    upload->waiter = waiter;
    list_append(&uploader->offers, &upload->transfer.link);
    if (uploader->offer_count++ == 0)
        uv_timer_start(&uploader->offer_timer, submit_offers, waiter != NULL ? 0 : OFFER_DELAY_MS,
                       0);
}

void uploader_flush(struct uploader *uploader)
{
    uploader->is_flushing = true;
    uploader->progress_ms = uv_now(uploader->resume_timer.loop);
    uv_timer_stop(&uploader->resume_timer);
    transfer_pool_pause(&uploader->pool, false);
}

bool uploader_is_done(const struct uploader *uploader)
{
    return uploader_pending(uploader) == 0 ||
           uv_now(uploader->resume_timer.loop) - uploader->progress_ms >= UPLOADER_STALL_MS;
}

size_t uploader_pending(const struct uploader *uploader)
{
    return uploader->pool.transfer_count + uploader->offer_count;
}

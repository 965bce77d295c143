#include "cache/remote/uploader.h"

#include "cache/remote/envelope.h"

#include <stdlib.h>

enum { THREADS = 8, MAX_ATTEMPTS = 3, MAX_PENDING_SIZE = 48 << 20 };

struct upload {
    struct transfer transfer;
    struct uploader *uploader;
    struct arena arena;
    struct sha256 key;
    struct entry entry;
    unsigned attempts;
    bool has_run;
    const char *cause;
};

static size_t size_of(const struct entry *entry)
{
    return sizeof(struct upload) + entry->record.size + entry->module.size;
}

static void run(struct transfer *transfer, struct backend *backend)
{
    struct upload *upload = CONTAINER_OF(transfer, struct upload, transfer);
    struct arena scratch = {0};
    struct backend_call call = {.arena = &scratch};
    call.name = hash_hex(&scratch, SLICE_OVER(upload->key));
    call.body = envelope_encode(&scratch, &upload->key, &upload->entry);
    const bool is_done = backend->put(backend, &call) == BACKEND_DONE;
    upload->has_run = true;
    upload->cause = is_done ? NULL
                            : arena_printf(&upload->arena, "upload: %s",
                                           call.cause != NULL ? call.cause : "refused");
    arena_close(&scratch);
}

static void resume(uv_timer_t *timer)
{
    transfer_pool_pause(&CONTAINER_OF(timer, struct uploader, resume_timer)->pool, false);
}

/* Returns whether to try again. */
static bool note_failure(struct uploader *uploader, struct upload *upload)
{
    struct health *health = &uploader->health;
    const uint64_t now_ms = uv_now(uploader->resume_timer.loop);
    health_note_error(health, upload->cause, now_ms);
    uploader->observer->on_error(uploader->observer, upload->cause);
    if (health_is_backing_off(health, now_ms)) {
        transfer_pool_pause(&uploader->pool, true);
        if (uploader->is_flushing) {
            transfer_pool_drop_waiting(&uploader->pool);
            return false;
        }
        uv_timer_start(&uploader->resume_timer, resume, health->retry_at_ms - now_ms, 0);
    }
    return ++upload->attempts < MAX_ATTEMPTS &&
           !(uploader->is_flushing && uploader->pool.is_paused);
}

static void done(struct transfer *transfer)
{
    struct upload *upload = CONTAINER_OF(transfer, struct upload, transfer);
    struct uploader *uploader = upload->uploader;
    if (!upload->has_run) {
        uploader->observer->on_error(uploader->observer,
                                     "upload: dropped, as the remote is failing");
    } else if (upload->cause == NULL) {
        health_note_success(&uploader->health);
        uploader->observer->on_upload(uploader->observer);
    } else if (!uploader->pool.is_stopping && note_failure(uploader, upload)) {
        upload->has_run = false;
        transfer_pool_submit(&uploader->pool, transfer);
        return;
    }
    uploader->pending_size -= size_of(&upload->entry);
    arena_close(&upload->arena);
    free(upload);
}

void uploader_init(struct uploader *uploader, uv_loop_t *loop, const struct remote_config *config,
                   struct remote_observer *observer)
{
    *uploader = (struct uploader){.observer = observer};
    transfer_pool_init(&uploader->pool, loop, config, THREADS);
    uv_timer_init(loop, &uploader->resume_timer);
}

void uploader_close(struct uploader *uploader)
{
    transfer_pool_close(&uploader->pool);
    uv_close((uv_handle_t *)&uploader->resume_timer, NULL);
}

void uploader_put(struct uploader *uploader, const struct sha256 *key, const struct entry *entry)
{
    if (uploader->pending_size > MAX_PENDING_SIZE) {
        uploader->observer->on_error(uploader->observer,
                                     "upload: dropped, as too many are waiting");
        return;
    }
    struct upload *upload = MEM_NEW(struct upload);
    *upload =
        (struct upload){.transfer = {.run = run, .done = done}, .uploader = uploader, .key = *key};
    upload->entry = entry_copy(&upload->arena, entry);
    uploader->pending_size += size_of(entry);
    transfer_pool_submit(&uploader->pool, &upload->transfer);
}

void uploader_flush(struct uploader *uploader)
{
    if (uploader->is_flushing)
        return;
    uploader->is_flushing = true;
    uv_timer_stop(&uploader->resume_timer);
    transfer_pool_pause(&uploader->pool, false);
}

size_t uploader_pending(const struct uploader *uploader)
{
    return uploader->pool.transfer_count;
}

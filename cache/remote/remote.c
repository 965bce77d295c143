#include "cache/remote/remote.h"

#include <stdlib.h>

enum { REMOTES_KEPT = 8, CLOSING_MS = 1000 };

static struct remote *remote_of(struct list *link)
{
    return CONTAINER_OF(link, struct remote, link);
}

static uint64_t loop_now_ms(const struct lookups *lookups)
{
    return uv_now(CONTAINER_OF(mem_unconst(lookups), struct remote, lookups)->lookup_timer.loop);
}

static void submit_download(struct lookups *lookups, struct transfer *transfer)
{
    transfer_pool_submit(&CONTAINER_OF(lookups, struct remote, lookups)->downloads, transfer);
}

static void drop_downloads(struct lookups *lookups)
{
    transfer_pool_drop_waiting(&CONTAINER_OF(lookups, struct remote, lookups)->downloads);
}

static void on_tick(uv_timer_t *timer)
{
    if (!lookups_tick(&CONTAINER_OF(timer, struct remote, lookup_timer)->lookups))
        uv_timer_stop(timer);
}

static void start_ticking(struct lookups *lookups)
{
    uv_timer_t *timer = &CONTAINER_OF(lookups, struct remote, lookups)->lookup_timer;
    if (!uv_is_active((uv_handle_t *)timer))
        uv_timer_start(timer, on_tick, LOOKUP_TICK_MS, LOOKUP_TICK_MS);
}

static const struct lookup_driver loop_driver = {loop_now_ms, submit_download, drop_downloads,
                                                 start_ticking};

void remotes_init(struct remotes *remotes, uv_loop_t *loop, struct remote_observer *observer)
{
    *remotes = (struct remotes){.loop = loop, .observer = observer};
    list_init(&remotes->all);
    list_init(&remotes->closing);
}

static void close_remote(struct remotes *remotes, struct remote *remote)
{
    remote->lookups.is_closing = true;
    /* Tell all transfers to stop before waiting for any, so that they stop in parallel. */
    remote->uploader.pool.is_stopping = true;
    transfer_pool_close(&remote->downloads);
    uv_close((uv_handle_t *)&remote->lookup_timer, NULL);
    uploader_close(&remote->uploader);
    uploader_close(&remote->pusher);
    remote->closed_ms = uv_now(remotes->loop);
    list_remove(&remote->link);
    list_append(&remotes->closing, &remote->link);
}

static void free_closed(struct remotes *remotes, uint64_t now_ms)
{
    LIST_EACH (link, &remotes->closing) {
        struct remote *remote = remote_of(link);
        if (remote->closed_ms + CLOSING_MS > now_ms)
            return;
        list_remove(link);
        arena_close(&remote->arena);
        free(remote);
    }
}

static void close_unused(struct remotes *remotes)
{
    size_t seen = 0;
    free_closed(remotes, uv_now(remotes->loop));
    LIST_EACH (link, &remotes->all) {
        struct remote *remote = remote_of(link);
        if (++seen >= REMOTES_KEPT && remote->user_count == 0 &&
            remote->downloads.transfer_count + uploader_pending(&remote->uploader) == 0)
            close_remote(remotes, remote);
    }
}

static struct remote *add(struct remotes *remotes, struct slice encoded_config)
{
    close_unused(remotes);
    if (!remotes->has_started_backends)
        backends_init();
    remotes->has_started_backends = true;
    struct remote *remote = MEM_NEW(struct remote);
    remote->encoded_config = arena_copy(&remote->arena, encoded_config);
    remote->config = remote_config_decode(&(struct wire_reader){.rest = remote->encoded_config});
    transfer_pool_init(&remote->downloads, remotes->loop, &remote->config,
                       TRANSFER_POOL_MAX_THREADS);
    uv_timer_init(remotes->loop, &remote->lookup_timer);
    lookups_init(&remote->lookups, &loop_driver, remotes->observer);
    uploader_init(&remote->uploader, remotes->loop, &remote->config, remotes->observer);
    uploader_init(&remote->pusher, remotes->loop, &remote->config, remotes->observer);
    list_prepend(&remotes->all, &remote->link);
    return remote;
}

struct remote *remotes_get(struct remotes *remotes, const struct remote_config *config)
{
    if (config->url == NULL)
        return NULL;
    struct buf encoded_config = {0};
    remote_config_encode(&encoded_config, config);
    struct remote *found = NULL;
    LIST_EACH (link, &remotes->all) {
        if (slice_equal(remote_of(link)->encoded_config, buf_slice(&encoded_config)))
            found = remote_of(link);
    }
    if (found == NULL)
        found = add(remotes, buf_slice(&encoded_config));
    buf_close(&encoded_config);
    return found;
}

bool remotes_flush(struct remotes *remotes)
{
    bool is_done = true;
    LIST_EACH (link, &remotes->all) {
        struct uploader *uploader = &remote_of(link)->uploader;
        if (!uploader->is_flushing)
            uploader_flush(uploader);
        is_done = is_done && uploader_is_done(uploader);
    }
    return is_done;
}

struct remote *remote_retain(struct remote *remote)
{
    if (remote != NULL)
        remote->user_count++;
    return remote;
}

void remote_release(struct remote *remote)
{
    if (remote != NULL)
        remote->user_count--;
}

void remotes_close(struct remotes *remotes)
{
    LIST_EACH (link, &remotes->all)
        close_remote(remotes, remote_of(link));
}

void remotes_free(struct remotes *remotes)
{
    free_closed(remotes, UINT64_MAX);
    if (remotes->has_started_backends)
        backends_close();
}

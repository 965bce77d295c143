#include "cache/remote/remote.h"

#include <curl/curl.h>
#include <stdlib.h>

enum { REMOTES_KEPT = 8, CLOSING_MS = 1000 };

static struct remote *remote_of(struct list *link)
{
    return CONTAINER_OF(link, struct remote, link);
}

void remotes_init(struct remotes *remotes, uv_loop_t *loop, struct remote_observer *observer)
{
    *remotes = (struct remotes){.loop = loop, .observer = observer};
    list_init(&remotes->all);
    list_init(&remotes->retired);
}

static void retire(struct remotes *remotes, struct remote *remote)
{
    lookups_close(&remote->lookups);
    uploader_close(&remote->uploader);
    remote->retired_ms = uv_now(remotes->loop);
    list_remove(&remote->link);
    list_append(&remotes->retired, &remote->link);
}

static void free_retired(struct remotes *remotes, uint64_t now_ms)
{
    LIST_EACH (link, &remotes->retired) {
        struct remote *remote = remote_of(link);
        if (remote->retired_ms + CLOSING_MS > now_ms)
            return;
        list_remove(link);
        arena_close(&remote->arena);
        free(remote);
    }
}

static void make_room(struct remotes *remotes)
{
    size_t seen = 0;
    free_retired(remotes, uv_now(remotes->loop));
    LIST_EACH (link, &remotes->all) {
        struct remote *remote = remote_of(link);
        if (++seen >= REMOTES_KEPT && remote->user_count == 0 &&
            remote->lookups.pool.transfer_count + uploader_pending(&remote->uploader) == 0)
            retire(remotes, remote);
    }
}

static struct remote *add(struct remotes *remotes, struct slice identity)
{
    make_room(remotes);
    if (!remotes->has_started_curl)
        curl_global_init(CURL_GLOBAL_DEFAULT);
    remotes->has_started_curl = true;
    struct remote *remote = MEM_NEW(struct remote);
    remote->identity = arena_copy(&remote->arena, identity);
    remote->config = remote_config_decode(&(struct wire_reader){.rest = remote->identity});
    lookups_init(&remote->lookups, remotes->loop, &remote->config, remotes->observer);
    uploader_init(&remote->uploader, remotes->loop, &remote->config, remotes->observer);
    list_prepend(&remotes->all, &remote->link);
    return remote;
}

struct remote *remotes_get(struct remotes *remotes, const struct remote_config *config)
{
    if (config->url == NULL)
        return NULL;
    struct buf identity = {0};
    remote_config_encode(&identity, config);
    struct remote *found = NULL;
    LIST_EACH (link, &remotes->all) {
        if (slice_equal(remote_of(link)->identity, buf_slice(&identity)))
            found = remote_of(link);
    }
    if (found == NULL)
        found = add(remotes, buf_slice(&identity));
    buf_close(&identity);
    return found;
}

bool remotes_flush(struct remotes *remotes)
{
    size_t pending = 0;
    LIST_EACH (link, &remotes->all) {
        uploader_flush(&remote_of(link)->uploader);
        pending += uploader_pending(&remote_of(link)->uploader);
    }
    return pending == 0;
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
        retire(remotes, remote_of(link));
}

void remotes_free(struct remotes *remotes)
{
    free_retired(remotes, UINT64_MAX);
    if (remotes->has_started_curl)
        curl_global_cleanup();
}

#include "cache/remote/remote.h"

#include <curl/curl.h>
#include <stdlib.h>

enum { MAX_REMOTES = 32 };

static struct remote *remote_of(struct list *link)
{
    return CONTAINER_OF(link, struct remote, link);
}

void remotes_init(struct remotes *remotes, uv_loop_t *loop, struct remote_observer *observer)
{
    *remotes = (struct remotes){.loop = loop, .observer = observer};
    list_init(&remotes->all);
}

static struct remote *add(struct remotes *remotes, struct slice identity)
{
    if (remotes->count == MAX_REMOTES) {
        remotes->observer->on_error(remotes->observer,
                                    "one daemon takes 32 different remote settings; stop it");
        return NULL;
    }
    if (remotes->count++ == 0)
        curl_global_init(CURL_GLOBAL_DEFAULT);
    struct remote *remote = MEM_NEW(struct remote);
    remote->identity = arena_copy(&remote->arena, identity);
    remote->config = remote_config_decode(&(struct wire_reader){.rest = remote->identity});
    finder_init(&remote->finder, remotes->loop, &remote->config, remotes->observer);
    uploader_init(&remote->uploader, remotes->loop, &remote->config, remotes->observer);
    list_append(&remotes->all, &remote->link);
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

void remotes_close(struct remotes *remotes)
{
    LIST_EACH (link, &remotes->all) {
        finder_close(&remote_of(link)->finder);
        uploader_close(&remote_of(link)->uploader);
    }
}

void remotes_free(struct remotes *remotes)
{
    while (!list_is_empty(&remotes->all)) {
        struct remote *remote = remote_of(list_shift(&remotes->all));
        arena_close(&remote->arena);
        free(remote);
    }
    if (remotes->count > 0)
        curl_global_cleanup();
}

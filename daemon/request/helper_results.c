#include "daemon/request/helper_results.h"

#include "daemon/request/keyed_request.h"

#include <string.h>

enum { MAX_RESULTS = 1 << 18 };

struct result_keys {
    struct hash key;
    struct sha256 remote_key;
    struct remote *remote; /* retained; null if the result was not uploaded */
};

static struct result_keys keys_at(const struct helper_results *results, size_t offset)
{
    struct result_keys kept;
    memcpy(&kept, results->all.data + offset, sizeof kept);
    return kept;
}

static void release_first(struct helper_results *results, size_t size)
{
    for (size_t offset = 0; offset < size; offset += sizeof(struct result_keys))
        remote_release(keys_at(results, offset).remote);
}

void helper_results_add(struct helper_results *results, const struct keyed_request *keyed,
                        const struct result *result)
{
    if (results->all.size >= MAX_RESULTS * sizeof(struct result_keys)) {
        release_first(results, results->all.size / 2);
        buf_consume(&results->all, results->all.size / 2);
    }
    const bool is_spelled = result_shows_path(result, &keyed->request);
    struct result_keys kept = {.key = is_spelled ? keyed->spelled_anywhere : keyed->keys.plain};
    if (keyed->remote != NULL && !keyed->remote->config.is_read_only) {
        const struct remote_keys keys = keyed_request_remote_keys(keyed);
        kept.remote_key = is_spelled ? keys.spelled : keys.plain;
        kept.remote = remote_retain(keyed->remote);
    }
    buf_append(&results->all, SLICE_OVER(kept));
}

/* An empty record is no result, and the next compile replaces it. */
void helper_results_revoke(struct helper_results *results, struct store *store)
{
    const struct entry empty = {.record = SLICE(""), .module = SLICE("")};
    for (size_t offset = 0; offset < results->all.size; offset += sizeof(struct result_keys)) {
        const struct result_keys kept = keys_at(results, offset);
        store_put(store, SLICE_OVER(kept.key), &empty);
        if (kept.remote != NULL)
            uploader_erase(&kept.remote->uploader, &kept.remote_key);
    }
    helper_results_close(results);
}

void helper_results_close(struct helper_results *results)
{
    release_first(results, results->all.size);
    buf_close(&results->all);
}

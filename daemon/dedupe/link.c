#include "daemon/dedupe/link.h"

#define UNSHAREABLE SLICE("N")

enum link_status link_follow(const struct keyed_request *keyed, struct arena *arena,
                             struct entry *entry)
{
    struct store *store = &keyed->daemon->store;
    struct entry link;
    if (!store_get(store, arena, SLICE_OVER(keyed->equivalence.key), &link))
        return LINK_ABSENT;
    if (slice_equal(link.record, UNSHAREABLE))
        return LINK_UNSHAREABLE;
    return link.record.size == sizeof(struct hash) && store_get(store, arena, link.record, entry)
               ? LINK_FOUND
               : LINK_ABSENT;
}

void link_store(const struct keyed_request *keyed, const struct hash *key)
{
    const struct entry link = {.record = key != NULL ? SLICE_OVER(*key) : UNSHAREABLE,
                               .module = SLICE("")};
    store_put(&keyed->daemon->store, SLICE_OVER(keyed->equivalence.key), &link);
}

void link_upload(const struct keyed_request *keyed, const struct stored_result *stored)
{
    if (stored->remote != NULL)
        uploader_put(&stored->remote->uploader,
                     &(struct entry){.record = SLICE_OVER(stored->remote_key),
                                     .module = SLICE(""),
                                     .remote_keys = SLICE_OVER(keyed->equivalence.remote_key)});
}

#include "daemon/blobs.h"

#include "cache/sha256.h"
#include "proto/base/mem.h"

#include <stdlib.h>
#include <string.h>

struct blob {
    struct content content;
    struct blobs *blobs;
    size_t references;
    bool has_sha256;
    struct sha256 sha256;
    char bytes[];
};

static struct blob *blob_of(struct content *content)
{
    return CONTAINER_OF(content, struct blob, content);
}

struct content *blobs_intern(struct blobs *blobs, struct slice bytes)
{
    const struct hash hash = hash_of(bytes);
    struct blob *blob = table_get(&blobs->by_hash, SLICE_OVER(hash));
    if (blob == NULL) {
        blob = mem_resize(NULL, sizeof *blob + bytes.size);
        *blob = (struct blob){.content = {{blob->bytes, bytes.size}, hash, 0}, .blobs = blobs};
        memcpy(blob->bytes, bytes.data, bytes.size);
        table_put(&blobs->by_hash, SLICE_OVER(hash), blob);
    }
    blob->references++;
    return &blob->content;
}

void blobs_close(struct blobs *blobs)
{
    table_close(&blobs->by_hash);
}

void blob_retain(struct content *content)
{
    blob_of(content)->references++;
}

void blob_release(struct content *content)
{
    struct blob *blob = blob_of(content);
    if (--blob->references > 0)
        return;
    table_remove(&blob->blobs->by_hash, SLICE_OVER(content->hash));
    free(blob);
}

struct slice blob_sha256(struct content *content)
{
    struct blob *blob = blob_of(content);
    if (!blob->has_sha256)
        blob->sha256 = sha256_of(content->bytes);
    blob->has_sha256 = true;
    return SLICE_OVER(blob->sha256);
}

#include "daemon/request/content_table.h"

#include "cache/sha256.h"
#include "proto/base/mem.h"

#include <stdlib.h>
#include <string.h>

struct interned_content {
    struct content content;
    struct content_table *content_table;
    size_t references;
    bool has_sha256;
    struct sha256 sha256;
    char bytes[];
};

static struct interned_content *interned_of(struct content *content)
{
    return CONTAINER_OF(content, struct interned_content, content);
}

struct content *content_table_intern(struct content_table *content_table, struct slice bytes)
{
    const struct hash hash = hash_of(bytes);
    struct interned_content *interned = table_get(&content_table->by_hash, SLICE_OVER(hash));
    if (interned == NULL) {
        interned = mem_resize(NULL, sizeof *interned + bytes.size);
        *interned = (struct interned_content){.content = {{interned->bytes, bytes.size}, hash, 0},
                                              .content_table = content_table};
        memcpy(interned->bytes, bytes.data, bytes.size);
        table_put(&content_table->by_hash, SLICE_OVER(hash), interned);
    }
    interned->references++;
    return &interned->content;
}

void content_table_close(struct content_table *content_table)
{
    table_close(&content_table->by_hash);
}

void content_retain(struct content *content)
{
    interned_of(content)->references++;
}

void content_release(struct content *content)
{
    struct interned_content *interned = interned_of(content);
    if (--interned->references > 0)
        return;
    table_remove(&interned->content_table->by_hash, SLICE_OVER(content->hash));
    free(interned);
}

struct slice content_sha256(struct content *content)
{
    struct interned_content *interned = interned_of(content);
    if (!interned->has_sha256)
        interned->sha256 = sha256_of(content->bytes);
    interned->has_sha256 = true;
    return SLICE_OVER(interned->sha256);
}

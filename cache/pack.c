#include "cache/pack.h"

#include "proto/base/mem.h"
#include "proto/limits.h"

#include <zstd.h>

enum { LEVEL = 3 };

struct slice packer_pack(struct packer *packer, struct arena *arena, struct slice bytes)
{
    if (packer->compressor == NULL)
        packer->compressor = mem_check(ZSTD_createCCtx());
    const size_t room = ZSTD_compressBound(bytes.size);
    char *packed = arena_alloc(arena, room);
    const size_t size =
        ZSTD_compressCCtx(packer->compressor, packed, room, bytes.data, bytes.size, LEVEL);
    /* With that much room, only a lack of memory can fail it. */
    return (struct slice){mem_check(ZSTD_isError(size) ? NULL : packed), size};
}

bool packer_unpack(struct packer *packer, struct arena *arena, struct slice packed,
                   struct slice *bytes)
{
    const unsigned long long size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (size > LIMIT_OUTPUT_SIZE)
        return false;
    if (packer->decompressor == NULL)
        packer->decompressor = mem_check(ZSTD_createDCtx());
    char *data = arena_alloc(arena, size);
    *bytes = (struct slice){data, size};
    return ZSTD_decompressDCtx(packer->decompressor, data, size, packed.data, packed.size) == size;
}

void packer_close(struct packer *packer)
{
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    *packer = (struct packer){0};
}

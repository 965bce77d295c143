#include "cache/compressor.h"

#include "proto/base/mem.h"
#include "proto/limits.h"

#include <zstd.h>

enum { LEVEL = 3 };

struct slice compressor_compress(struct compressor *compressor, struct arena *arena,
                                 struct slice bytes)
{
    if (compressor->compressor == NULL)
        compressor->compressor = mem_check(ZSTD_createCCtx());
    const size_t room = ZSTD_compressBound(bytes.size);
    char *packed = arena_alloc(arena, room);
    const size_t size =
        ZSTD_compressCCtx(compressor->compressor, packed, room, bytes.data, bytes.size, LEVEL);
    /* The buffer is large enough for any input, so only a lack of memory can cause an error. */
    return (struct slice){mem_check(ZSTD_isError(size) ? NULL : packed), size};
}

bool compressor_decompress(struct compressor *compressor, struct arena *arena, struct slice packed,
                           struct slice *bytes)
{
    const unsigned long long stated_size = ZSTD_getFrameContentSize(packed.data, packed.size);
    if (stated_size > LIMIT_OUTPUT_SIZE)
        return false;
    if (compressor->decompressor == NULL)
        compressor->decompressor = mem_check(ZSTD_createDCtx());
    const size_t size = (size_t)stated_size;
    char *data = arena_alloc(arena, size);
    *bytes = (struct slice){data, size};
    return ZSTD_decompressDCtx(compressor->decompressor, data, size, packed.data, packed.size) ==
           size;
}

void compressor_close(struct compressor *compressor)
{
    ZSTD_freeCCtx(compressor->compressor);
    ZSTD_freeDCtx(compressor->decompressor);
    *compressor = (struct compressor){0};
}

/* zstd, with its contexts reused. A zero-filled compressor is ready, for one thread at a time. */
#pragma once

#include "proto/base/arena.h"

struct compressor {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
};

struct slice compressor_compress(struct compressor *compressor, struct arena *arena,
                                 struct slice bytes);

/* False if `packed` is damaged, or holds more than a module may. */
bool compressor_decompress(struct compressor *compressor, struct arena *arena, struct slice packed,
                           struct slice *bytes);

void compressor_close(struct compressor *compressor);

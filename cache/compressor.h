/*
 * Compresses with zstd, and reuses zstd's contexts. A zero-filled struct is ready for use, by one
 * thread at a time.
 */
#pragma once

#include "proto/base/arena.h"

struct compressor {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
};

struct slice compressor_compress(struct compressor *compressor, struct arena *arena,
                                 struct slice bytes);

/* Returns false if `packed` is damaged, or if it expands to more than a module's size limit. */
bool compressor_decompress(struct compressor *compressor, struct arena *arena, struct slice packed,
                           struct slice *bytes);

void compressor_close(struct compressor *compressor);

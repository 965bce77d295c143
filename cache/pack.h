/* zstd, with its contexts kept between calls. A zero-filled packer is ready, for one thread. */
#pragma once

#include "proto/base/arena.h"

struct packer {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
};

struct slice packer_pack(struct packer *packer, struct arena *arena, struct slice bytes);

/* False if `packed` is damaged, or holds more than a module may. */
bool packer_unpack(struct packer *packer, struct arena *arena, struct slice packed,
                   struct slice *bytes);

void packer_close(struct packer *packer);

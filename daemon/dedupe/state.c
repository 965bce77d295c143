#include "daemon/dedupe/state.h"

void dedupe_close(struct dedupe *dedupe)
{
    outline_cache_close(&dedupe->outlines);
    table_close(&dedupe->toolchains);
    arena_close(&dedupe->arena);
}

/* The team server's status page. It holds numbers only: no text from any caller, and no script. */
#pragma once

#include "daemon/server/metrics.h"

void page_put(struct buf *out, const struct metrics *metrics, uint64_t now_ms);

/*
 * The team server's status page. It shows only numbers, and has no script and no text from a
 * client.
 */
#pragma once

#include "daemon/server/metrics.h"

void page_put(struct buf *out, const struct metrics *metrics, uint64_t now_ms);

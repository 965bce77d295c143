/* Sizes and durations as people write them. */
#pragma once

#include "proto/base/arena.h"

/* "500M", "1.5 GiB": K, M, G and T count in 1024s, as do KiB and its kin; KB counts in 1000s. */
bool units_parse_size(const char *text, uint64_t *bytes);

/* "600", "0.5s", "10 min", "2h", "250ms". */
bool units_parse_duration(const char *text, uint64_t *milliseconds);

const char *units_size(struct arena *arena, uint64_t bytes);
const char *units_duration(struct arena *arena, uint64_t milliseconds);

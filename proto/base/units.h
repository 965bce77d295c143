/* Parses and formats sizes and durations in the units that people use. */
#pragma once

#include "proto/base/arena.h"

/*
 * Parses a size such as "500M" or "1.5 GiB". K, M, G, T, KiB, MiB, GiB and TiB are powers of 1024,
 * and KB, MB, GB and TB are powers of 1000.
 */
bool units_parse_size(const char *text, uint64_t *bytes);

/* Parses a duration such as "250ms", "0.5s", "10 min" or "2h". A bare number is seconds. */
bool units_parse_duration(const char *text, uint64_t *milliseconds);

const char *units_size(struct arena *arena, uint64_t bytes);
const char *units_duration(struct arena *arena, uint64_t milliseconds);

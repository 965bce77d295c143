/*
 * An envelope is an entry as a team cache holds it: with its key and a checksum.
 *
 *   envelope ::= "shaderd" u8(format = 1) key[32] checksum[32] body
 *   body     ::= bytes(record) bytes(module, compressed with zstd)
 *
 * The checksum is the body's SHA-256. An entry with an empty record is a marker. It lies under a
 * plain key, and says that the result shows paths, so it is under the spelled key (proto/key.h).
 */
#pragma once

#include "cache/entries.h"
#include "cache/sha256.h"

struct slice envelope_encode(struct arena *arena, const struct sha256 *key,
                             const struct entry *entry);

enum envelope_status { ENVELOPE_VALID, ENVELOPE_NEWER, ENVELOPE_DAMAGED, ENVELOPE_OTHER_KEY };

enum envelope_status envelope_decode(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, struct entry *entry);

/*
 * An entry as a team cache holds it.
 *
 *   envelope ::= "shaderd" u8(format = 1) key[32] checksum[32] body
 *   body     ::= bytes(record) bytes(module, compressed with zstd)
 *
 * The checksum is the body's SHA-256. An empty record is a signpost: the result shows paths, and
 * is under the key that adds their spellings.
 */
#pragma once

#include "cache/entries.h"
#include "cache/sha256.h"

struct slice envelope_seal(struct arena *arena, const struct sha256 *key,
                           const struct entry *entry);

enum envelope_status { ENVELOPE_SOUND, ENVELOPE_NEWER, ENVELOPE_DAMAGED, ENVELOPE_OTHER_KEY };

enum envelope_status envelope_open(struct arena *arena, const struct sha256 *key,
                                   struct slice envelope, struct entry *entry);

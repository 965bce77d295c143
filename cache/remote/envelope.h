/*
 * An envelope is the form in which a team cache holds an entry: with its key and a checksum.
 *
 *   envelope ::= "shaderd" u8(format = 1) key[32] checksum[32] body
 *   body     ::= bytes(record) bytes(module, compressed with zstd)
 *
 * The checksum is the SHA-256 of the body. An entry with an empty record is a marker. A marker is
 * stored under a plain key. It says that the result contains paths, and that the result is
 * therefore stored under the spelled key (see proto/key.h).
 */
#pragma once

#include "cache/entries.h"
#include "cache/sha256.h"

struct slice envelope_encode(struct arena *arena, const struct sha256 *key,
                             const struct entry *entry);

enum envelope_status { ENVELOPE_VALID, ENVELOPE_NEWER, ENVELOPE_DAMAGED, ENVELOPE_OTHER_KEY };

enum envelope_status envelope_decode(struct arena *arena, const struct sha256 *key,
                                     struct slice envelope, struct entry *entry);

/* Decodes and encodes UTF-8, whatever the locale. */
#pragma once

#include "proto/base/buf.h"

/* utf8_take() returns UTF8_INVALID + the byte for a byte that is not part of a valid character. */
enum { UTF8_INVALID = 0x110000 };

/* Removes the first character from `text`, which must not be empty, and returns its code point. */
uint32_t utf8_take(struct slice *text);

/* Appends the character with that code point. */
void utf8_put(struct buf *out, uint32_t code);

/* Returns the longest prefix of `text` that has at most `limit` bytes and splits no character. */
struct slice utf8_prefix(struct slice text, size_t limit);

bool utf8_is_valid(struct slice text);

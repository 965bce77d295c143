/*
 * The encoding of messages, keys and stored records.
 *
 *   number  ::= unsigned LEB128
 *   bytes   ::= number(size) byte*
 *   text    ::= bytes NUL            ; holds no other NUL
 *   strings ::= number(count) text*
 *   frame   ::= u32le(size of payload) u8(type) payload
 */
#pragma once

#include "proto/base/hash.h"

enum {
    WIRE_HEADER_SIZE = 5,
    WIRE_MAX_PAYLOAD = 256 << 20,
};

void wire_put_number(struct buf *out, uint64_t number);
void wire_put_bytes(struct buf *out, struct slice bytes);
void wire_put_text(struct buf *out, const char *text); /* null is written as "" */
void wire_put_strings(struct buf *out, const struct strings *strings);

/*
 * A reader copies nothing, so the values that it returns point into the input. Once a read has
 * found the input malformed, every later read returns zero or an empty value. A caller therefore
 * needs to check only once, with wire_finished().
 */
struct wire_reader {
    struct slice rest;
    bool failed;
};

uint64_t wire_get_number(struct wire_reader *reader, uint64_t max);
uint32_t wire_get_u32(struct wire_reader *reader);
bool wire_get_flag(struct wire_reader *reader);

/*
 * Reads the number of items that follow. The count cannot exceed the number of bytes left, so it is
 * safe to allocate that many items.
 */
size_t wire_get_count(struct wire_reader *reader);

struct slice wire_get_bytes(struct wire_reader *reader);
const char *wire_get_text(struct wire_reader *reader);
const char *wire_get_optional_text(struct wire_reader *reader); /* "" is read as null */
struct strings wire_get_strings(struct wire_reader *reader, struct arena *arena);
/* Reads a `bytes` field, which must have the size of a hash. */
struct hash wire_get_hash(struct wire_reader *reader);

/* Marks the reader as failed unless `condition` holds. */
void wire_require(struct wire_reader *reader, bool condition);

/* Returns whether all of the input was read, and none of it was malformed. */
bool wire_finished(const struct wire_reader *reader);

struct frame {
    unsigned type; /* an enum message_type, unless the peer is faulty */
    struct slice payload;
};

enum frame_status { FRAME_READY, FRAME_INCOMPLETE, FRAME_TOO_LARGE };

/* Appends a frame's header, and returns the header's offset for frame_end(). */
size_t frame_begin(struct buf *out, unsigned type);

/*
 * Writes the payload's size into the header at offset `start`. The payload is all that follows the
 * header in `out`, plus `more` bytes that the caller sends separately.
 */
void frame_end(struct buf *out, size_t start, size_t more);

void frame_put(struct buf *out, unsigned type, struct slice payload);

/* Moves the first frame from `input` to `frame`, if the whole frame has arrived. */
enum frame_status frame_take(struct slice *input, struct frame *frame);

#include "proto/wire.h"

#include <string.h>

void wire_put_number(struct buf *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        buf_putc(out, (char)(number | 0x80));
    buf_putc(out, (char)number);
}

void wire_put_bytes(struct buf *out, struct slice bytes)
{
    wire_put_number(out, bytes.size);
    buf_append(out, bytes);
}

void wire_put_text(struct buf *out, const char *text)
{
    wire_put_bytes(out, slice_of(text != NULL ? text : ""));
    buf_putc(out, '\0');
}

void wire_put_strings(struct buf *out, const struct strings *strings)
{
    wire_put_number(out, strings->count);
    for (size_t i = 0; i < strings->count; i++)
        wire_put_text(out, strings->items[i]);
}

void wire_require(struct wire_reader *reader, bool condition)
{
    if (!condition)
        *reader = (struct wire_reader){.failed = true};
}

static struct slice take(struct wire_reader *reader, size_t size)
{
    wire_require(reader, size <= reader->rest.size);
    if (reader->failed)
        return SLICE("");
    const struct slice taken = {reader->rest.data, size};
    reader->rest = slice_after(reader->rest, size);
    return taken;
}

uint64_t wire_get_number(struct wire_reader *reader, uint64_t max)
{
    uint64_t number = 0;
    bool more = true;
    for (unsigned shift = 0; more && shift < 64; shift += 7) {
        const unsigned char byte = (unsigned char)take(reader, 1).data[0];
        number |= (uint64_t)(byte & 0x7f) << shift;
        more = byte >= 0x80;
    }
    wire_require(reader, !more && number <= max);
    return reader->failed ? 0 : number;
}

uint32_t wire_get_u32(struct wire_reader *reader)
{
    return (uint32_t)wire_get_number(reader, UINT32_MAX);
}

bool wire_get_flag(struct wire_reader *reader)
{
    return wire_get_number(reader, 1) != 0;
}

size_t wire_get_count(struct wire_reader *reader)
{
    return (size_t)wire_get_number(reader, reader->rest.size);
}

struct slice wire_get_bytes(struct wire_reader *reader)
{
    return take(reader, wire_get_count(reader));
}

const char *wire_get_text(struct wire_reader *reader)
{
    const struct slice text = wire_get_bytes(reader);
    const struct slice end = take(reader, 1);
    wire_require(reader, end.data[0] == '\0' && !slice_contains(text, SLICE("\0")));
    return reader->failed ? "" : text.data;
}

const char *wire_get_optional_text(struct wire_reader *reader)
{
    const char *text = wire_get_text(reader);
    return text[0] != '\0' ? text : NULL;
}

struct strings wire_get_strings(struct wire_reader *reader, struct arena *arena)
{
    struct strings strings = {0};
    for (size_t left = wire_get_count(reader); left > 0 && !reader->failed; left--)
        VEC_PUSH(arena, &strings, wire_get_text(reader));
    return strings;
}

struct hash wire_get_hash(struct wire_reader *reader)
{
    struct hash hash = {0};
    const struct slice bytes = wire_get_bytes(reader);
    wire_require(reader, bytes.size == sizeof hash.bytes);
    if (!reader->failed)
        memcpy(hash.bytes, bytes.data, sizeof hash.bytes);
    return hash;
}

bool wire_finished(const struct wire_reader *reader)
{
    return !reader->failed && reader->rest.size == 0;
}

size_t frame_begin(struct buf *out, unsigned type)
{
    const size_t start = out->size;
    const char header[WIRE_HEADER_SIZE] = {[WIRE_HEADER_SIZE - 1] = (char)type};
    buf_append(out, SLICE_OVER(header));
    return start;
}

void frame_end(struct buf *out, size_t start, size_t more)
{
    const size_t size = out->size - start - WIRE_HEADER_SIZE + more;
    for (size_t i = 0; i < sizeof(uint32_t); i++)
        out->data[start + i] = (char)(size >> (8 * i));
}

void frame_put(struct buf *out, unsigned type, struct slice payload)
{
    const size_t start = frame_begin(out, type);
    buf_append(out, payload);
    frame_end(out, start, 0);
}

enum frame_status frame_take(struct slice *input, struct frame *frame)
{
    if (input->size < WIRE_HEADER_SIZE)
        return FRAME_INCOMPLETE;
    uint32_t size = 0;
    for (size_t i = 0; i < sizeof size; i++)
        size |= (uint32_t)(unsigned char)input->data[i] << (8 * i);
    if (size > WIRE_MAX_PAYLOAD)
        return FRAME_TOO_LARGE;
    if (input->size - WIRE_HEADER_SIZE < size)
        return FRAME_INCOMPLETE;
    frame->type = (unsigned char)input->data[WIRE_HEADER_SIZE - 1];
    frame->payload = (struct slice){input->data + WIRE_HEADER_SIZE, size};
    *input = slice_after(*input, WIRE_HEADER_SIZE + (size_t)size);
    return FRAME_READY;
}

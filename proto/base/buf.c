#include "proto/base/buf.h"

#include "proto/base/mem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_CAPACITY = 256 };

char *buf_reserve(struct buf *buf, size_t count)
{
    if (buf->data == NULL || buf->capacity - buf->size < count) {
        buf->capacity = MAX_OF(buf->size + count, buf->capacity * 2 + MIN_CAPACITY);
        buf->data = mem_resize(buf->data, buf->capacity);
    }
    return buf->data + buf->size;
}

void buf_append(struct buf *buf, struct slice bytes)
{
    if (bytes.size == 0)
        return;
    memcpy(buf_reserve(buf, bytes.size), bytes.data, bytes.size);
    buf->size += bytes.size;
}

void buf_puts(struct buf *buf, const char *text)
{
    buf_append(buf, slice_of(text));
}

void buf_putc(struct buf *buf, char byte)
{
    *buf_reserve(buf, 1) = byte;
    buf->size++;
}

void buf_printf(struct buf *buf, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void buf_vprintf(struct buf *buf, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = buf_reserve(buf, 1);
    const size_t room = buf->capacity - buf->size;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller, in another file, sets it */
    const int printed = vsnprintf(end, room, format, arguments);
    const size_t size = (size_t)MAX_OF(printed, 0);
    if (size >= room)
        vsnprintf(buf_reserve(buf, size + 1), size + 1, format, again);
    buf->size += size;
    va_end(again);
}

void buf_consume(struct buf *buf, size_t count)
{
    if (count == 0)
        return;
    buf->size -= count;
    memmove(buf->data, buf->data + count, buf->size);
}

struct slice buf_slice(const struct buf *buf)
{
    return (struct slice){buf->data, buf->size};
}

void buf_close(struct buf *buf)
{
    free(buf->data);
    *buf = (struct buf){0};
}

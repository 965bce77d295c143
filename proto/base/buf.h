/* A growing byte buffer on the heap. A zero-filled struct is an empty buffer. */
#pragma once

#include "proto/base/slice.h"

#include <stdarg.h>

#if defined(__clang__)
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#elif defined(__GNUC__) /* on Windows, GCC takes `printf` to mean Microsoft's format rules */
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(gnu_printf, format_at, first_at)))
#else
#define PRINTF_LIKE(format_at, first_at)
#endif

struct buf {
    char *data;
    size_t size;
    size_t capacity;
};

/*
 * Makes room for `count` more bytes, and returns where to write them. The caller then adds the
 * number of bytes written to `size`.
 */
char *buf_reserve(struct buf *buf, size_t count);

void buf_append(struct buf *buf, struct slice bytes);
void buf_puts(struct buf *buf, const char *text);
void buf_putc(struct buf *buf, char byte);
void buf_printf(struct buf *buf, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_vprintf(struct buf *buf, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* Removes the first `count` bytes. */
void buf_consume(struct buf *buf, size_t count);

/* Returns the buffer's bytes, which are valid until the buffer next changes. */
struct slice buf_slice(const struct buf *buf);

/* Frees the bytes and leaves an empty buffer. */
void buf_close(struct buf *buf);

#include "proto/base/shell.h"

#include <string.h>

enum { END = -1 };

static void quote(struct buf *out, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                "0123456789_-+=.,:/@%";
    if (word[0] != '\0' && word[strspn(word, plain)] == '\0') {
        buf_puts(out, word);
        return;
    }
    buf_putc(out, '\'');
    for (; *word != '\0'; word++)
        buf_append(out, *word == '\'' ? SLICE("'\\''") : (struct slice){word, 1});
    buf_putc(out, '\'');
}

const char *shell_join(struct arena *arena, const struct strings *arguments)
{
    struct buf line = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        if (i > 0)
            buf_putc(&line, ' ');
        quote(&line, arguments->items[i]);
    }
    return arena_take(arena, &line).data;
}

static int next_byte(struct shell_reader *reader)
{
    if (reader->rest.size == 0)
        return END;
    const int byte = (unsigned char)reader->rest.data[0];
    reader->rest = slice_after(reader->rest, 1);
    reader->lines_read += byte == '\n';
    return byte;
}

/* Works as next_byte() does, but reads CRLF, or a CR alone, as one newline. */
static int next_char(struct shell_reader *reader)
{
    if (slice_starts_with(reader->rest, SLICE("\r\n")))
        next_byte(reader);
    const int byte = next_byte(reader);
    reader->lines_read += byte == '\r';
    return byte == '\r' ? '\n' : byte;
}

static bool read_quoted(struct shell_reader *reader, int closer, struct buf *word)
{
    for (int byte = next_byte(reader); byte != closer; byte = next_byte(reader)) {
        if (byte == '\\' && closer == '"') {
            byte = next_char(reader);
            if (byte == '\n')
                continue;
            if (byte <= 0 || strchr("\"\\$`", byte) == NULL)
                buf_putc(word, '\\');
        }
        if (byte == END)
            return false;
        buf_putc(word, (char)byte);
    }
    return true;
}

const char *shell_read_line(struct shell_reader *reader, struct arena *arena, struct strings *words)
{
    const char *problem = NULL;
    struct buf word = {0};
    struct buf comment = {0};
    bool in_word = false;
    bool in_comment = false;
    for (bool at_end = false; !at_end && problem == NULL;) {
        int byte = next_char(reader);
        at_end = byte == END || byte == '\n';
        in_comment |= byte == '#' && !in_word;
        if (in_comment && !at_end)
            buf_putc(&comment, (char)byte);
        if (at_end || in_comment || byte == ' ' || byte == '\t') {
            if (slice_contains(buf_slice(&word), SLICE("\0")))
                problem = "an argument holds a NUL byte; save the file as UTF-8";
            else if (in_word)
                VEC_PUSH(arena, words, arena_copy(arena, buf_slice(&word)).data);
            word.size = 0;
            in_word = false;
        } else if (byte == '\'' || byte == '"') {
            in_word = true;
            if (!read_quoted(reader, byte, &word))
                problem = "a quote is not closed";
        } else if (byte != '\\' || ((byte = next_char(reader)) != '\n' && byte != END)) {
            in_word = true;
            buf_putc(&word, (char)byte);
        }
    }
    buf_close(&word);
    reader->comment = arena_take(arena, &comment).data;
    return problem;
}

const char *shell_quote(struct arena *arena, const char *argument)
{
    const struct strings arguments = strings_over(&argument, 1);
    return shell_join(arena, &arguments);
}

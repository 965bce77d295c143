#include "client/compilers/slang/tokens.h"

#include "client/includes/lexer.h"
#include "proto/base/mem.h"

#include <string.h>

static bool ends_line(char character)
{
    return character == '\n' || character == '\r';
}

/*
 * Returns the size of the line continuation at the backslash that starts `text`, or 0 if it is
 * none. Slang counts both CR LF and LF CR as one line ending, and allows no blank after the
 * backslash.
 */
static size_t continuation_size(struct slice text)
{
    if (text.size < 2 || !ends_line(text.data[1]))
        return 0;
    return text.size > 2 && ends_line(text.data[2]) && text.data[2] != text.data[1] ? 3 : 2;
}

struct slice slang_tokens_prepare(struct arena *arena, struct slice text)
{
    if (!slice_contains(text, SLICE("\\")))
        return text;
    struct buf joined = {0};
    for (const char *at; text.size > 0 && (at = memchr(text.data, '\\', text.size)) != NULL;) {
        const size_t before = (size_t)(at - text.data);
        const size_t dropped = continuation_size(slice_after(text, before));
        const size_t kept = dropped > 0 ? before : before + 1;
        buf_append(&joined, (struct slice){text.data, kept});
        text = slice_after(text, kept + dropped);
    }
    buf_append(&joined, text);
    return arena_take(arena, &joined);
}

static bool is_in_word(char character)
{
    return lexer_is_in_word(character) || (unsigned char)character > 0x7F;
}

/* Returns the size of `text` up to the end of the first `ending` at or after `start`. */
static size_t size_through(struct slice text, size_t start, struct slice ending)
{
    const char *at = slice_find(slice_after(text, start), ending);
    return at != NULL ? (size_t)(at - text.data) + ending.size : text.size;
}

/* Returns the size of the blank or the comment that starts `text`, which is not empty. */
static size_t gap_size(struct slice text)
{
    if (text.data[0] != '/' || text.size == 1)
        return lexer_is_blank(text.data[0]);
    if (text.data[1] == '*')
        return size_through(text, 2, SLICE("*/"));
    size_t size = 0;
    while (text.data[1] == '/' && size < text.size && !ends_line(text.data[size]))
        size++;
    return size;
}

/* A raw string is R"DELIMITER(...)DELIMITER". */
static size_t raw_string_size(struct slice text)
{
    const size_t opening = size_through(text, 2, SLICE("("));
    struct buf closing = {0};
    buf_putc(&closing, ')');
    buf_append(&closing, (struct slice){text.data + 2, MAX_OF(opening, (size_t)3) - 3});
    buf_putc(&closing, '"');
    const size_t size = size_through(text, opening, buf_slice(&closing));
    buf_close(&closing);
    return size;
}

/* A literal that is not closed ends with its line. */
static struct slang_token take_quoted(struct slice *rest)
{
    const struct slice text = *rest;
    size_t size = 1;
    while (size < text.size && text.data[size] != text.data[0] && !ends_line(text.data[size])) {
        const bool escapes =
            text.data[size] == '\\' && size + 1 < text.size && !ends_line(text.data[size + 1]);
        size += escapes ? 2 : 1;
    }
    const bool is_closed = size < text.size && text.data[size] == text.data[0];
    *rest = slice_after(text, size + is_closed);
    return (struct slang_token){is_closed && text.data[0] == '"' ? SLANG_TOKEN_STRING
                                                                 : SLANG_TOKEN_LITERAL,
                                {text.data + 1, size - 1}};
}

struct slang_token slang_token_take(struct slice *rest)
{
    for (size_t gap; rest->size > 0 && (gap = gap_size(*rest)) > 0;)
        *rest = slice_after(*rest, gap);
    if (rest->size == 0)
        return (struct slang_token){SLANG_TOKEN_END, SLICE("")};
    const char first = rest->data[0];
    if (first == '"' || first == '\'')
        return take_quoted(rest);
    struct slang_token token = {ends_line(first) ? SLANG_TOKEN_NEWLINE : SLANG_TOKEN_OTHER,
                                {rest->data, 1}};
    if (first == 'R' && slice_starts_with(*rest, SLICE("R\""))) {
        token = (struct slang_token){SLANG_TOKEN_LITERAL, {rest->data, raw_string_size(*rest)}};
    } else if (is_in_word(first)) {
        token.kind = SLANG_TOKEN_WORD;
        while (token.text.size < rest->size && is_in_word(rest->data[token.text.size]))
            token.text.size++;
    }
    *rest = slice_after(*rest, token.text.size);
    return token;
}

bool slang_token_is(struct slang_token token, const char *text)
{
    return (token.kind == SLANG_TOKEN_WORD || token.kind == SLANG_TOKEN_OTHER) &&
           token.text.data[0] == text[0] && slice_equal(token.text, slice_of(text));
}

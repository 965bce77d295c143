#include "client/includes/lexer.h"

#include "proto/limits.h"

#include <string.h>

enum { STEPS_PER_BYTE = 8 };

struct lexer lexer_over(struct slice text)
{
    return (struct lexer){text, STEPS_PER_BYTE * text.size + 1};
}

bool lexer_is_exhausted(const struct lexer *lexer)
{
    return lexer->steps_left == 0;
}

bool lexer_is_blank(int character)
{
    return character == ' ' || character == '\t' || character == '\f' || character == '\v';
}

bool lexer_is_in_word(int character)
{
    return character == '_' || (character >= '0' && character <= '9') ||
           (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

static size_t line_ending_size(struct slice text)
{
    if (text.size == 0 || (text.data[0] != '\r' && text.data[0] != '\n'))
        return 0;
    return slice_starts_with(text, SLICE("\r\n")) ? 2 : 1;
}

int lexer_next(struct lexer *lexer)
{
    for (; lexer->rest.size > 0 && lexer->steps_left > 0; lexer->steps_left--) {
        const unsigned char byte = (unsigned char)lexer->rest.data[0];
        lexer->rest = slice_after(lexer->rest, 1);
        const size_t joined = byte == '\\' ? line_ending_size(lexer->rest) : 0;
        lexer->rest = slice_after(lexer->rest, joined);
        if (joined == 0) {
            lexer->steps_left--;
            return byte == '\r' ? '\n' : byte;
        }
    }
    return LEXER_END;
}

/*
 * Skips a comment whose first slash has been read. Returns false if that slash starts no comment. A
 * line comment counts only for LEXER_ACROSS_LINES.
 */
static bool skip_comment(struct lexer *lexer, enum lexer_span span)
{
    int character = lexer_next(lexer);
    if (character == '/' && span == LEXER_ACROSS_LINES) {
        while (character != '\n' && character != LEXER_END)
            character = lexer_next(lexer);
        return true;
    }
    if (character != '*')
        return false;
    for (int previous = 0; character != LEXER_END; previous = character) {
        character = lexer_next(lexer);
        if (previous == '*' && character == '/')
            break;
    }
    return true;
}

int lexer_peek(struct lexer *lexer, enum lexer_span span)
{
    for (;;) {
        const struct slice start = lexer->rest;
        const int character = lexer_next(lexer);
        if (lexer_is_blank(character) || (character == '\n' && span == LEXER_ACROSS_LINES))
            continue;
        if (character != '/' || !skip_comment(lexer, span)) {
            lexer->rest = start;
            return character;
        }
    }
}

bool lexer_read_word(struct lexer *lexer, const char *word)
{
    lexer_peek(lexer, LEXER_WITHIN_LINE);
    for (; *word != '\0'; word++) {
        if (lexer_next(lexer) != *word)
            return false;
    }
    return true;
}

bool lexer_read_name(struct lexer *lexer, struct buf *name)
{
    const int opening = lexer_peek(lexer, LEXER_WITHIN_LINE);
    if (opening != '"' && opening != '<')
        return false;
    const int closing = opening == '<' ? '>' : '"';
    name->size = 0;
    for (int character = lexer_next(lexer); name->size == 0 || character != closing;
         character = lexer_next(lexer)) {
        if (character == LEXER_END || character == '\n' || character == '\0' ||
            name->size > LIMIT_PATH_SIZE)
            return false;
        buf_putc(name, (char)character);
    }
    return true;
}

struct slice lexer_join_lines(struct arena *arena, struct slice text)
{
    if (!slice_contains(text, SLICE("\\")))
        return text;
    struct buf joined = {0};
    for (const char *at; text.size > 0 && (at = memchr(text.data, '\\', text.size)) != NULL;) {
        const size_t before = (size_t)(at - text.data);
        size_t end = before + 1;
        while (end < text.size && lexer_is_blank(text.data[end]))
            end++;
        const size_t ending = line_ending_size(slice_after(text, end));
        buf_append(&joined, (struct slice){text.data, ending > 0 ? before : end});
        text = slice_after(text, end + ending);
    }
    buf_append(&joined, text);
    return arena_take(arena, &joined);
}

bool lexer_find_word(struct slice *rest, const char *word)
{
    const char *start = rest->data;
    for (const char *at; (at = slice_find(*rest, slice_of(word))) != NULL;) {
        *rest = slice_after(*rest, (size_t)(at - rest->data) + strlen(word));
        if ((at == start || !lexer_is_in_word(at[-1])) &&
            (rest->size == 0 || !lexer_is_in_word(rest->data[0])))
            return true;
    }
    return false;
}

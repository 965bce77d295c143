#include "client/includes/scan.h"

#include "proto/base/table.h"
#include "proto/limits.h"

#include <string.h>

enum { END = -1 };

/* Reads text as the preprocessor does: with lines joined at a backslash, and any line ending. */
struct cursor {
    struct slice rest;
    size_t steps_left; /* directives may overlap, so this limit keeps the whole scan linear */
};

static size_t line_ending_size(struct slice text)
{
    if (text.size == 0 || (text.data[0] != '\r' && text.data[0] != '\n'))
        return 0;
    return slice_starts_with(text, SLICE("\r\n")) ? 2 : 1;
}

static int next(struct cursor *cursor)
{
    for (; cursor->rest.size > 0 && cursor->steps_left > 0; cursor->steps_left--) {
        const unsigned char byte = (unsigned char)cursor->rest.data[0];
        cursor->rest = slice_after(cursor->rest, 1);
        const size_t joined = byte == '\\' ? line_ending_size(cursor->rest) : 0;
        cursor->rest = slice_after(cursor->rest, joined);
        if (joined == 0) {
            cursor->steps_left--;
            return byte == '\r' ? '\n' : byte;
        }
    }
    return END;
}

/* The next character that is neither a blank nor in a comment. */
static int next_token(struct cursor *cursor)
{
    for (;;) {
        int character = next(cursor);
        if (character == ' ' || character == '\t')
            continue;
        if (character != '/' || next(cursor) != '*')
            return character;
        for (int previous = 0; character != END; previous = character) {
            character = next(cursor);
            if (previous == '*' && character == '/')
                break;
        }
    }
}

static bool read_keyword(struct cursor *cursor)
{
    if (next_token(cursor) != 'i')
        return false;
    for (const char *expected = "nclude"; *expected != '\0'; expected++) {
        if (next(cursor) != *expected)
            return false;
    }
    return true;
}

/* Reads the name with its opening delimiter, which tells "x" from <x>. */
static bool read_name(struct cursor *cursor, struct buf *name)
{
    const int opening = next_token(cursor);
    if (opening != '"' && opening != '<')
        return false;
    const int closing = opening == '<' ? '>' : '"';
    name->size = 0;
    for (int character = opening; name->size == 0 || character != closing;
         character = next(cursor)) {
        if (character == END || character == '\n' || character == '\0' ||
            name->size > LIMIT_PATH_SIZE)
            return false;
        buf_putc(name, (char)character);
    }
    return true;
}

struct scan scan_includes(struct arena *arena, struct slice text)
{
    struct scan scan = {0};
    struct table seen = {0};
    struct buf name = {0};
    struct cursor cursor = {.steps_left = 4 * text.size + 1};
    for (const char *hash; text.size > 0 && (hash = memchr(text.data, '#', text.size)) != NULL;) {
        text = slice_after(text, (size_t)(hash - text.data) + 1);
        cursor.rest = text;
        if (!read_keyword(&cursor))
            continue;
        if (!read_name(&cursor, &name))
            scan.is_doubtful = true;
        else if (name.size > 1 && table_add(&seen, buf_slice(&name)))
            VEC_PUSH(
                arena, &scan.directives,
                (struct directive){.name = arena_copy(arena, slice_after(buf_slice(&name), 1)).data,
                                   .is_angled = name.data[0] == '<'});
    }
    scan.is_doubtful |= cursor.steps_left == 0;
    buf_close(&name);
    table_close(&seen);
    return scan;
}

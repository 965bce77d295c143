#include "daemon/dedupe/line_reader.h"

#include "proto/base/mem.h"
#include "proto/base/utf8.h"

#include <string.h>

enum {
    MAX_TOKEN_SIZE = 1000, /* glslang complains of a token of more than 1024 bytes */
    MAX_NUMBER_SIZE = 40,
};

static bool is_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

bool is_word_byte(char byte)
{
    return is_digit(byte) || byte == '_' || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

static bool is_one_of(char byte, const char *bytes)
{
    return byte != '\0' && strchr(bytes, byte) != NULL;
}

bool token_is(struct token token, const char *text)
{
    return token.text.data[0] == text[0] && slice_equal(token.text, slice_of(text));
}

/* Returns NUL past the end. */
static char byte_at(struct slice text, size_t index)
{
    return (char)(index < text.size ? text.data[index] : '\0');
}

static size_t newline_size(struct slice text, size_t index)
{
    if (byte_at(text, index) == '\r')
        return byte_at(text, index + 1) == '\n' ? 2 : 0;
    return byte_at(text, index) == '\n';
}

static struct slice up_to_newline(struct slice text)
{
    const char *end = memchr(text.data, '\n', text.size);
    if (end != NULL)
        text.size = (size_t)(end - text.data) - (end > text.data && end[-1] == '\r');
    return text;
}

/*
 * Ignores trailing spaces, because some compilers join lines at a backslash even if spaces follow
 * it.
 */
static bool ends_in_backslash(struct slice text)
{
    text = slice_trim(text);
    return text.size > 0 && text.data[text.size - 1] == '\\';
}

/*
 * Refuses the file if `text` has a control character other than a tab or a newline, because only
 * some compilers end a line or the file at a lone carriage return, a NUL or a form feed. Sets
 * `has_odd_comment` if `text` is not valid UTF-8.
 */
static void check_bytes(struct line_reader *reader, struct slice text)
{
    while (text.size > 0) {
        const unsigned char byte = (unsigned char)text.data[0];
        if (byte > '~') {
            reader->has_odd_comment |= utf8_take(&text) >= UTF8_INVALID;
            continue;
        }
        if (byte < ' ' && byte != '\t' && newline_size(text, 0) == 0)
            reader->refusal = "a file has a control character";
        text.data++;
        text.size--;
    }
}

static void skip_line_comment(struct line_reader *reader)
{
    const struct slice comment = up_to_newline(reader->rest);
    check_bytes(reader, comment);
    if (ends_in_backslash(comment))
        reader->refusal = "a comment ends in a backslash";
    reader->has_odd_comment |= slice_contains(comment, SLICE("?\?/"));
    reader->rest = slice_after(reader->rest, comment.size);
}

static void skip_block_comment(struct line_reader *reader)
{
    struct slice comment = slice_after(reader->rest, 2);
    const char *end = slice_find(comment, SLICE("*/"));
    if (end == NULL) {
        reader->refusal = "a comment has no end";
        return;
    }
    comment.size = (size_t)(end - comment.data) + 1;
    reader->rest = slice_after(reader->rest, comment.size + 3);
    check_bytes(reader, comment);
    reader->has_odd_comment |=
        slice_contains(comment, SLICE("/*")) || slice_contains(comment, SLICE("?\?/"));
    for (struct slice part; slice_split(&comment, '\n', &part) && comment.size > 0;) {
        reader->line.has_long_comment = true;
        if (!ends_in_backslash(part))
            continue;
        reader->has_odd_comment = true;
        if (is_one_of(comment.data[0], "/\\"))
            reader->refusal = "a backslash may join the end of a comment";
    }
}

/*
 * Skips a backslash and its newline. Refuses the file unless they lie between two tokens, because
 * they could otherwise join two pieces of text into one token.
 */
static void skip_continuation(struct line_reader *reader, bool follows_space)
{
    struct line *line = &reader->line;
    reader->rest = slice_after(reader->rest, 1 + newline_size(reader->rest, 1));
    const char next = byte_at(reader->rest, 0);
    const bool is_between_tokens =
        follows_space || line->tokens.count == 0 || is_one_of(next, " \t\r\n") ||
        is_one_of(line->tokens.items[line->tokens.count - 1].text.data[0], ";,(){}");
    if (!is_between_tokens || next == '\\' || next == '\0')
        reader->refusal = "a backslash joins two lines within a token";
    line->is_continued = true;
}

bool parse_plain_integer(struct slice text, uint32_t *value)
{
    char digits[sizeof "4294967295"] = "";
    const bool is_hex = text.size > 2 && text.data[0] == '0' && (text.data[1] | ' ') == 'x';
    if (text.size == 0 || text.size >= sizeof digits)
        return false;
    memcpy(digits, text.data, text.size);
    const char *first = is_hex ? digits + 2 : digits;
    uint64_t number = 0;
    const bool is_plain =
        first[strspn(first, is_hex ? "0123456789abcdefABCDEF" : "0123456789")] == '\0' &&
        (is_hex || text.size == 1 || digits[0] != '0') &&
        text_to_number(digits, is_hex ? 16 : 10, UINT32_MAX, &number);
    *value = (uint32_t)number;
    return is_plain;
}

static size_t skip_digits(struct slice text, size_t index)
{
    while (is_digit(byte_at(text, index)))
        index++;
    return index;
}

static bool is_plain_number(struct slice text)
{
    uint32_t value = 0;
    const bool is_unsigned = (text.data[text.size - 1] | ' ') == 'u';
    if (parse_plain_integer((struct slice){text.data, text.size - is_unsigned}, &value))
        return true;
    const size_t whole_end = skip_digits(text, 0);
    size_t end = byte_at(text, whole_end) == '.' ? skip_digits(text, whole_end + 1) : whole_end;
    if (is_one_of(byte_at(text, end), "eE")) {
        const size_t start = end + 1 + is_one_of(byte_at(text, end + 1), "+-");
        end = skip_digits(text, start);
        if (end == start || end > start + 2)
            return false;
    }
    const bool has_leading_zero = whole_end > 1 && text.data[0] == '0';
    return end > whole_end && !has_leading_zero && text.size <= MAX_NUMBER_SIZE &&
           end + is_one_of(byte_at(text, end), "fF") == text.size;
}

static struct token read_number(struct slice text)
{
    size_t size = 1;
    while (is_word_byte(byte_at(text, size)) || byte_at(text, size) == '.' ||
           (is_one_of(byte_at(text, size), "+-") && is_one_of(text.data[size - 1], "eEpP")))
        size++;
    /* HLSL spells infinity as 1.#INF. */
    const bool is_plain = is_plain_number((struct slice){text.data, size}) &&
                          !(text.data[size - 1] == '.' && byte_at(text, size) == '#');
    return (struct token){.kind = is_plain ? TOKEN_NUMBER : TOKEN_ODD, .text = {text.data, size}};
}

/*
 * Reads a string or a character literal. Compilers disagree on where a character literal ends, and
 * on where a string with an escaped quote ends. Such a token is taken to run to the end of the
 * line. The file is refused if something on that line, such as the start of a block comment, could
 * continue on the next line.
 */
static struct token read_quoted(struct line_reader *reader)
{
    const struct slice rest = up_to_newline(reader->rest);
    const char *end = rest.data[0] == '"' ? memchr(rest.data + 1, '"', rest.size - 1) : NULL;
    struct token token = {.kind = TOKEN_ODD, .text = rest};
    if (end != NULL && end[-1] != '\\') {
        token.text.size = (size_t)(end - rest.data) + 1;
        bool is_plain = token.text.size <= MAX_TOKEN_SIZE;
        for (const char *at = rest.data; at < end; at++)
            is_plain &= *at >= ' ' && *at <= '~' && *at != '\\' && *at != '?';
        token.kind = is_plain ? TOKEN_STRING : TOKEN_ODD;
    } else if (slice_contains(rest, SLICE("/*")) || slice_contains(rest, SLICE("R\"")) ||
               ends_in_backslash(rest) || rest.size == 1) {
        reader->refusal = "a quote has no clear end";
    }
    check_bytes(reader, token.text);
    return token;
}

static struct token read_punctuation(struct line_reader *reader)
{
    static const char *const pairs[] = {"##", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"};
    const struct slice rest = reader->rest;
    struct token token = {.kind = TOKEN_PUNCTUATION, .text = {rest.data, 1}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        token.text.size += rest.data[0] == pairs[i][0] && byte_at(rest, 1) == pairs[i][1];
    if (rest.data[0] == '%' && byte_at(rest, 1) == ':')
        reader->refusal = "a file has a digraph";
    if (!is_one_of(rest.data[0], "!#%&()*+,-./:;<=>?[]^{|}~")) {
        struct slice after = rest;
        utf8_take(&after);
        token = (struct token){.kind = TOKEN_ODD, .text = {rest.data, rest.size - after.size}};
        check_bytes(reader, token.text);
    }
    if (rest.data[0] == '\\' && ends_in_backslash(up_to_newline(rest)))
        reader->refusal = "a backslash may join two lines";
    return token;
}

static struct token read_token(struct line_reader *reader)
{
    const struct slice rest = reader->rest;
    if (is_digit(rest.data[0]) || (rest.data[0] == '.' && is_digit(byte_at(rest, 1))))
        return read_number(rest);
    if (rest.data[0] == '"' || rest.data[0] == '\'')
        return read_quoted(reader);
    size_t size = 0;
    while (is_word_byte(byte_at(rest, size)))
        size++;
    if (size == 0)
        return read_punctuation(reader);
    if (rest.data[size - 1] == 'R' && byte_at(rest, size) == '"')
        reader->refusal = "a file has a raw string";
    if (size > MAX_TOKEN_SIZE)
        reader->refusal = "a name is too long";
    return (struct token){.kind = TOKEN_WORD, .text = {rest.data, size}};
}

/*
 * Refuses the file if compilers may disagree on whether the next # starts a directive. They may if
 * a comment or a line continuation precedes the #, or if the line starts with an odd token.
 */
static void check_hash(struct line_reader *reader)
{
    const struct line *line = &reader->line;
    if (line->tokens.count > 0 && token_is(line->tokens.items[0], "#"))
        return;
    if (line->has_comment || line->is_continued ||
        (line->tokens.count > 0 && line->tokens.items[0].kind == TOKEN_ODD))
        reader->refusal = "a # follows a comment or an unusual character";
}

/* Skips one space, comment or continuation. Returns false if there is none. */
static bool skip_gap(struct line_reader *reader, bool *follows_space)
{
    const char first = reader->rest.data[0];
    const char second = byte_at(reader->rest, 1);
    if (first == '\\' && newline_size(reader->rest, 1) > 0) {
        skip_continuation(reader, *follows_space);
        return true;
    }
    if (first == ' ' || first == '\t')
        reader->rest = slice_after(reader->rest, 1);
    else if (first == '/' && second == '/')
        skip_line_comment(reader);
    else if (first == '/' && second == '*')
        skip_block_comment(reader);
    else
        return false;
    reader->line.has_comment |= first == '/';
    *follows_space = true;
    return true;
}

bool line_reader_next(struct line_reader *reader)
{
    struct line *line = &reader->line;
    *line = (struct line){.tokens = line->tokens};
    line->tokens.count = 0;
    if (reader->rest.size == 0)
        return false;
    bool follows_space = false;
    while (reader->rest.size > 0 && reader->refusal == NULL && newline_size(reader->rest, 0) == 0) {
        if (skip_gap(reader, &follows_space))
            continue;
        if (reader->rest.data[0] == '#')
            check_hash(reader);
        struct token token = read_token(reader);
        token.follows_space = follows_space;
        follows_space = false;
        reader->rest = slice_after(reader->rest, token.text.size);
        VEC_PUSH(reader->arena, &line->tokens, token);
    }
    line->has_newline = newline_size(reader->rest, 0) > 0;
    reader->rest = slice_after(reader->rest, newline_size(reader->rest, 0));
    return reader->refusal == NULL;
}

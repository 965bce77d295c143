#include "client/build/manifest/entry_points.h"

#include "proto/base/mem.h"
#include "proto/base/table.h"

#include <ctype.h>
#include <string.h>

struct lexer {
    struct slice rest;
    size_t skipped_depth; /* of the conditionals that are open within an `#if 0` */
};

static bool is_in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}

/* Returns the size of `text` up to and with `end`. A backslash hides the character after it. */
static size_t size_through(struct slice text, size_t start, char end)
{
    size_t at = start;
    while (at < text.size && text.data[at] != end && text.data[at] != '\n') {
        const bool is_escape = text.data[at] == '\\';
        at += slice_starts_with(slice_after(text, at), SLICE("\\\r\n")) ? 3U : 1U + is_escape;
    }
    return MIN_OF(at + 1, text.size);
}

/* A token is a comment, a directive's whole line, a string, a word, or any other single byte. */
static size_t token_size(struct slice text)
{
    if (slice_starts_with(text, SLICE("/*"))) {
        const char *end = slice_find(slice_after(text, 2), SLICE("*/"));
        return end != NULL ? (size_t)(end - text.data) + 2 : text.size;
    }
    if (slice_starts_with(text, SLICE("//")) || text.data[0] == '#')
        return size_through(text, 1, '\n');
    if (text.data[0] == '"')
        return size_through(text, 1, '"');
    size_t size = 0;
    while (size < text.size && is_in_word(text.data[size]))
        size++;
    return MAX_OF(size, 1);
}

static struct slice take_word(struct slice *text)
{
    *text = slice_trim(*text);
    const struct slice word = {text->data, text->size > 0 ? token_size(*text) : 0};
    *text = slice_after(*text, word.size);
    return word;
}

static void follow_directive(struct lexer *lexer, struct slice line)
{
    const struct slice name = take_word(&line);
    if (lexer->skipped_depth == 0) {
        const bool is_zero = slice_equal(take_word(&line), SLICE("0"));
        const struct slice next = take_word(&line);
        lexer->skipped_depth =
            slice_equal(name, SLICE("if")) && is_zero && (next.size == 0 || next.data[0] == '/');
    } else if (slice_starts_with(name, SLICE("if"))) {
        lexer->skipped_depth++;
    } else if (slice_equal(name, SLICE("endif")) ||
               (lexer->skipped_depth == 1 && slice_starts_with(name, SLICE("el")))) {
        lexer->skipped_depth--;
    }
}

/* Returns the next token that the compiler would see, or nothing at the end. */
static struct slice next_token(struct lexer *lexer)
{
    while (lexer->rest.size > 0) {
        const struct slice token = {lexer->rest.data, token_size(lexer->rest)};
        lexer->rest = slice_after(lexer->rest, token.size);
        const bool is_comment = token.data[0] == '/' && token.size > 1;
        if (token.data[0] == '#')
            follow_directive(lexer, slice_after(token, 1));
        else if (lexer->skipped_depth == 0 && !is_comment && !isspace((unsigned char)token.data[0]))
            return token;
    }
    return (struct slice){0};
}

static struct entry_point of_stage(struct arena *arena, struct slice stage)
{
    static const char *const extensions[][2] = {
        {"vertex", "vert"},        {"fragment", "frag"},     {"pixel", "frag"},
        {"compute", "comp"},       {"geometry", "geom"},     {"hull", "tesc"},
        {"domain", "tese"},        {"mesh", "mesh"},         {"amplification", "task"},
        {"raygeneration", "rgen"}, {"intersection", "rint"}, {"anyhit", "rahit"},
        {"closesthit", "rchit"},   {"miss", "rmiss"},        {"callable", "rcall"},
    };
    struct entry_point entry = {.stage = arena_copy(arena, stage).data};
    entry.extension = entry.stage;
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (text_equal_any_case(entry.stage, extensions[i][0]))
            entry.extension = extensions[i][1];
    }
    return entry;
}

/* Reads to the bracket that closes a list of attributes, and sets any stage that they give. */
static void read_attributes(struct lexer *lexer, struct arena *arena, struct entry_point *entry)
{
    struct slice called = {0};
    struct slice previous = {0};
    for (size_t depth = 1; depth > 0 && lexer->rest.size > 0;) {
        const struct slice token = next_token(lexer);
        depth += slice_equal(token, SLICE("["));
        depth -= slice_equal(token, SLICE("]"));
        if (slice_equal(token, SLICE("(")))
            called = previous;
        const bool is_stage =
            token.size > 2 && token.data[0] == '"' &&
            (slice_equal(called, SLICE("shader")) || slice_equal(called, SLICE("Shader")));
        if (is_stage)
            *entry = of_stage(arena, (struct slice){token.data + 1, token.size - 2});
        else if (entry->stage == NULL && (slice_equal(called, SLICE("numthreads")) ||
                                          slice_equal(called, SLICE("NumThreads"))))
            *entry = of_stage(arena, SLICE("compute"));
        previous = token;
    }
}

struct entry_points entry_points_find(struct arena *arena, struct slice text)
{
    struct entry_points found = {0};
    struct table names = {0};
    struct lexer lexer = {.rest = text};
    struct entry_point entry = {0};
    struct slice name = {0}; /* the last word outside angle brackets */
    size_t angle_depth = 0;
    for (struct slice token; (token = next_token(&lexer)).size > 0;) {
        if (slice_equal(token, SLICE("["))) {
            read_attributes(&lexer, arena, &entry);
        } else if (entry.stage == NULL || strchr(";{", token.data[0]) != NULL) {
            entry = (struct entry_point){0};
            name = (struct slice){0};
            angle_depth = 0;
        } else if (token.data[0] == '<' || token.data[0] == '>') {
            angle_depth = token.data[0] == '<' ? angle_depth + 1 : MAX_OF(angle_depth, 1) - 1;
        } else if (angle_depth == 0 && is_in_word(token.data[0])) {
            name = token;
        } else if (angle_depth == 0 && token.data[0] == '(' && name.size > 0) {
            entry.name = arena_copy(arena, name).data;
            if (table_add(&names, name))
                VEC_PUSH(arena, &found, entry);
            entry = (struct entry_point){0};
        }
    }
    table_close(&names);
    return found;
}

#include "client/sets/manifest/entry_points.h"

#include "client/includes/lexer.h"
#include "proto/base/mem.h"
#include "proto/base/table.h"

#include <string.h>

struct tokens {
    struct lexer lexer;
    size_t skipped_depth; /* how many conditionals are open, from an `#if 0` inward; else 0 */
};

static bool is_in_name(int byte)
{
    return lexer_is_in_word(byte) || byte >= 0x80;
}

/* Takes a quoted string, a word, or one other byte. Returns an empty slice at the end of `span`. */
static struct slice take_token(struct lexer *lexer, enum lexer_span span)
{
    const int first = lexer_peek(lexer, span);
    const struct slice text = lexer->rest;
    if (first == LEXER_END || first == '\n')
        return (struct slice){0};
    size_t size = 1;
    while (is_in_name(first) && size < text.size && is_in_name((unsigned char)text.data[size]))
        size++;
    for (bool is_open = first == '"'; is_open && size < text.size && text.data[size] != '\n';) {
        is_open = text.data[size] != '"';
        size += text.data[size] == '\\' && size + 1 < text.size ? 2 : 1;
    }
    lexer->rest = slice_after(text, size);
    return (struct slice){text.data, size};
}

static void read_directive(struct tokens *tokens)
{
    const struct slice name = take_token(&tokens->lexer, LEXER_WITHIN_LINE);
    const bool is_zero = slice_equal(take_token(&tokens->lexer, LEXER_WITHIN_LINE), SLICE("0"));
    struct slice next = take_token(&tokens->lexer, LEXER_WITHIN_LINE);
    if (tokens->skipped_depth == 0)
        tokens->skipped_depth =
            slice_equal(name, SLICE("if")) && is_zero && (next.size == 0 || next.data[0] == '/');
    else if (slice_starts_with(name, SLICE("if")))
        tokens->skipped_depth++;
    else if (slice_equal(name, SLICE("endif")) ||
             (tokens->skipped_depth == 1 && slice_starts_with(name, SLICE("el"))))
        tokens->skipped_depth--;
    while (next.size > 0)
        next = take_token(&tokens->lexer, LEXER_WITHIN_LINE);
}

/*
 * Returns the next token outside directives and `#if 0`, or an empty slice at the end of the text.
 */
static struct slice next_token(struct tokens *tokens)
{
    for (;;) {
        const struct slice token = take_token(&tokens->lexer, LEXER_ACROSS_LINES);
        if (slice_equal(token, SLICE("#")))
            read_directive(tokens);
        else if (token.size == 0 || tokens->skipped_depth == 0)
            return token;
    }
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

/* Reads through the ] that closes a list of attributes. Sets `entry` if they give a stage. */
static void read_attributes(struct tokens *tokens, struct arena *arena, struct entry_point *entry)
{
    struct slice called = {0};
    struct slice previous = {0};
    size_t depth = 1;
    for (struct slice token; depth > 0 && (token = next_token(tokens)).size > 0;) {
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
            *entry = (struct entry_point){NULL, "compute", "comp", true};
        previous = token;
    }
}

struct entry_points entry_points_find(struct arena *arena, struct slice text)
{
    struct entry_points found = {0};
    struct table names = {0};
    struct tokens tokens = {.lexer = lexer_over(lexer_join_lines(arena, text))};
    struct entry_point entry = {0};
    struct slice name = {0}; /* the last word outside angle brackets */
    size_t angle_depth = 0;
    for (struct slice token; (token = next_token(&tokens)).size > 0;) {
        if (slice_equal(token, SLICE("["))) {
            read_attributes(&tokens, arena, &entry);
        } else if (entry.stage == NULL || strchr(";{", token.data[0]) != NULL) {
            entry = (struct entry_point){0};
            name = (struct slice){0};
            angle_depth = 0;
        } else if (token.data[0] == '<' || token.data[0] == '>') {
            angle_depth = token.data[0] == '<' ? angle_depth + 1 : MAX_OF(angle_depth, 1) - 1;
        } else if (angle_depth == 0 && is_in_name((unsigned char)token.data[0])) {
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

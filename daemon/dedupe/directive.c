#include "daemon/dedupe/directive.h"

#include "proto/base/mem.h"

#include <string.h>

/* The first two tokens of a directive are the # and the directive's name. */
enum { FIRST_OPERAND = 2 };

static const struct {
    const char *name;
    enum item_kind kind;
} directives[] = {
    {"define", ITEM_DEFINE}, {"undef", ITEM_UNDEF},  {"if", ITEM_IF},
    {"ifdef", ITEM_IF},      {"ifndef", ITEM_IF},    {"elif", ITEM_ELIF},
    {"else", ITEM_ELSE},     {"endif", ITEM_ENDIF},  {"include", ITEM_INCLUDE},
    {"pragma", ITEM_TEXT},   {"version", ITEM_TEXT}, {"extension", ITEM_TEXT},
    {"line", ITEM_TEXT},     {"error", ITEM_TEXT},   {"warning", ITEM_TEXT},
    {"language", ITEM_TEXT}, {"lang", ITEM_TEXT},
};

static void add_terms(struct vocabulary *vocabulary, const struct line *line, size_t first,
                      struct item *item)
{
    for (size_t i = first; i < line->tokens.count; i++) {
        const struct token token = line->tokens.items[i];
        struct term term = {0};
        if (token.kind == TOKEN_WORD)
            term.word = vocabulary_word(vocabulary, token.text);
        else if (token.kind == TOKEN_PUNCTUATION)
            memcpy(term.symbol, token.text.data, token.text.size);
        else if (!parse_plain_integer(token.text, &term.number))
            term.symbol[0] = '?';
        VEC_PUSH(&vocabulary->arena, &item->terms, term);
    }
}

static bool has_name(const struct line *line)
{
    return line->tokens.count > FIRST_OPERAND &&
           line->tokens.items[FIRST_OPERAND].kind == TOKEN_WORD;
}

static const char *parse_condition(struct vocabulary *vocabulary, const struct line *line,
                                   struct item *item)
{
    const bool is_negated = token_is(line->tokens.items[1], "ifndef");
    if (is_negated)
        VEC_PUSH(&vocabulary->arena, &item->terms, (struct term){.symbol = "!"});
    if (is_negated || token_is(line->tokens.items[1], "ifdef")) {
        if (!has_name(line) || line->tokens.count > FIRST_OPERAND + 1)
            return "an #ifdef or #ifndef does not have exactly one name";
        struct word *defined = vocabulary_word(vocabulary, SLICE("defined"));
        VEC_PUSH(&vocabulary->arena, &item->terms, (struct term){.word = defined});
    }
    add_terms(vocabulary, line, FIRST_OPERAND, item);
    return item->terms.count == 0 ? "an #if or #elif has no condition" : NULL;
}

static void parse_macro(struct vocabulary *vocabulary, const struct line *line, struct item *item)
{
    const size_t body = FIRST_OPERAND + 1;
    if (!has_name(line) || (item->kind == ITEM_UNDEF && line->tokens.count > body)) {
        item->kind = ITEM_UNSUPPORTED;
        return;
    }
    item->name = vocabulary_word(vocabulary, line->tokens.items[FIRST_OPERAND].text);
    if (line->tokens.count > body && !line->tokens.items[body].follows_space) {
        item->has_parameters = token_is(line->tokens.items[body], "(");
        item->may_be_ignored = !item->has_parameters;
    }
    for (size_t i = body; i < line->tokens.count; i++) {
        item->has_hash |= slice_contains(line->tokens.items[i].text, SLICE("#"));
        /* glslang treats two consecutive # as the ## operator, even with a space between them. */
        item->pastes |=
            slice_contains(line->tokens.items[i].text, SLICE("##")) ||
            (token_is(line->tokens.items[i], "#") && token_is(line->tokens.items[i - 1], "#")) ||
            (item->has_hash && line->tokens.items[i].kind == TOKEN_ODD);
    }
    if (!item->has_parameters)
        add_terms(vocabulary, line, body, item);
}

/*
 * Parses an #include. The header name is read from the raw text, because it does not follow the
 * rules for ordinary tokens.
 */
static void parse_include(struct vocabulary *vocabulary, const struct line *line, struct item *item)
{
    item->kind = ITEM_UNSUPPORTED;
    if (line->tokens.count == FIRST_OPERAND || line->is_continued)
        return;
    const char *start = line->tokens.items[FIRST_OPERAND].text.data;
    const struct slice last = line->tokens.items[line->tokens.count - 1].text;
    const struct slice raw = {start + 1, (size_t)(last.data + last.size - start - 1)};
    item->is_angled = *start == '<';
    const char *end = memchr(raw.data, item->is_angled ? '>' : '"', raw.size);
    if ((*start != '<' && *start != '"') || end != raw.data + raw.size - 1 ||
        slice_contains(raw, SLICE("/*")) || (item->is_angled && slice_contains(raw, SLICE(" "))))
        return;
    item->kind = ITEM_INCLUDE;
    item->header = arena_copy(&vocabulary->arena, (struct slice){raw.data, raw.size - 1}).data;
}

static bool has_token(const struct line *line, const char *text)
{
    for (size_t i = FIRST_OPERAND; i < line->tokens.count; i++) {
        if (token_is(line->tokens.items[i], text))
            return true;
    }
    return false;
}

/*
 * Classifies a #pragma. DXC has pragmas that change macros or includes, or turn on warnings about
 * comments. Those are ITEM_UNSUPPORTED.
 */
static enum item_kind kind_of_pragma(const struct line *line)
{
    if (has_token(line, "once"))
        return line->tokens.count == FIRST_OPERAND + 1 ? ITEM_PRAGMA_ONCE : ITEM_UNSUPPORTED;
    const bool adds_warning = has_token(line, "diagnostic") && !has_token(line, "ignored") &&
                              !has_token(line, "push") && !has_token(line, "pop");
    return adds_warning || has_token(line, "push_macro") || has_token(line, "pop_macro") ||
                   has_token(line, "poison") || has_token(line, "include_alias")
               ? ITEM_UNSUPPORTED
               : ITEM_TEXT;
}

const char *directive_parse(struct vocabulary *vocabulary, const struct line *line,
                            struct item *item)
{
    item->kind = ITEM_TEXT;
    if (line->tokens.count == 1)
        return NULL;
    const struct token name = line->tokens.items[1];
    if (name.kind != TOKEN_WORD || token_is(name, "elifdef") || token_is(name, "elifndef"))
        return "a directive is not known";
    item->kind = ITEM_UNSUPPORTED;
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (token_is(name, directives[i].name))
            item->kind = directives[i].kind;
    }
    /*
     * A directive such as #error takes the rest of its line literally, so compilers may disagree on
     * whether a comment starts there.
     */
    if (line->has_long_comment && item->kind != ITEM_DEFINE)
        return "a comment of several lines starts in a directive";
    if (item->kind == ITEM_IF || item->kind == ITEM_ELIF)
        return parse_condition(vocabulary, line, item);
    if (item->kind == ITEM_ELSE || item->kind == ITEM_ENDIF)
        return line->tokens.count > FIRST_OPERAND ? "text follows an #else or #endif" : NULL;
    if (item->kind == ITEM_DEFINE || item->kind == ITEM_UNDEF)
        parse_macro(vocabulary, line, item);
    else if (item->kind == ITEM_INCLUDE)
        parse_include(vocabulary, line, item);
    else if (token_is(name, "pragma"))
        item->kind = kind_of_pragma(line);
    return NULL;
}

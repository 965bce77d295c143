#include "daemon/dedupe/outline.h"

#include "daemon/dedupe/directive.h"
#include "proto/base/mem.h"

enum {
    MAX_INNER_WORD_SIZE = 128,
    /*
     * Added to each file's size, so that tiny files and defines also count towards the cache's size
     * limit.
     */
    OUTLINE_OVERHEAD = 2048,
};

struct builder {
    struct vocabulary *vocabulary;
    struct outline *outline;
    struct arena scratch;
    VEC(bool) has_else; /* for each open #if, whether its #else has been seen */

    /* The item that is being built. */
    struct item item;
    uint64_t stamp;
    struct buf text;
    struct buf oddities;
    struct words words;
    /* For each unclosed "(", the word before it, or null if there is none. */
    struct words open_calls;
    struct word *callee; /* the word that would be called if "(" came next, or null */
};

static struct word *list_word(struct builder *builder, struct slice text)
{
    struct word *word = vocabulary_word(builder->vocabulary, text);
    if (word->listed_in_item != builder->stamp)
        VEC_PUSH(&builder->scratch, &builder->words, word);
    word->listed_in_item = builder->stamp;
    return word;
}

/*
 * Lists the words within a string, a number or an odd token. glslang ends a number at the first
 * letter that is not a valid suffix, so 1.0fX uses the macro X. After a digit, a word may therefore
 * start at any letter.
 */
static void list_inner_words(struct builder *builder, struct slice text)
{
    bool follows_digit = false;
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && is_word_byte(text.data[end]))
            end++;
        if (end - start > MAX_INNER_WORD_SIZE) {
            builder->outline->refusal = "a string or a number holds a very long word";
            return;
        }
        for (size_t i = start; i < end; i++) {
            if (text.data[i] <= '9')
                follows_digit = true;
            else if (i == start || follows_digit)
                list_word(builder, (struct slice){text.data + i, end - i});
        }
    }
}

static void list_words(struct builder *builder, struct token token)
{
    struct words *open = &builder->open_calls;
    struct word *callee = NULL;
    if (token.kind == TOKEN_WORD)
        callee = list_word(builder, token.text);
    else if (token.kind != TOKEN_PUNCTUATION)
        list_inner_words(builder, token.text);
    else if (token_is(token, "("))
        VEC_PUSH(&builder->scratch, open, builder->callee);
    else if (token_is(token, ")") && open->count > 0)
        callee = open->items[--open->count];
    builder->callee = callee;
}

/*
 * Appends the line to the current item. The tokens before the index `first_used` are the #, the
 * directive's name and any macro name that it defines or undefines, so they are not listed as uses
 * of macros.
 */
static void add_line(struct builder *builder, const struct line *line, size_t first_used)
{
    for (size_t i = 0; i < line->tokens.count; i++) {
        const struct token token = line->tokens.items[i];
        if (token.follows_space)
            buf_putc(&builder->text, ' ');
        buf_append(&builder->text, token.text);
        if (token.kind == TOKEN_ODD)
            buf_printf(&builder->oddities, "%.*s\n", SLICE_FORMAT(token.text));
        if (i >= first_used)
            list_words(builder, token);
    }
    if (line->is_continued) {
        buf_putc(&builder->text, '\r');
        buf_putc(&builder->oddities, '\r');
    }
    if (line->has_newline)
        buf_putc(&builder->text, '\n');
}

static struct words copy_words(struct arena *arena, const struct words *words)
{
    struct words copy = {ARENA_NEW(arena, struct word *, words->count), 0, words->count};
    for (size_t i = 0; i < words->count; i++) {
        if (words->items[i] != NULL)
            copy.items[copy.count++] = words->items[i];
    }
    return copy;
}

static void end_item(struct builder *builder)
{
    struct arena *arena = &builder->vocabulary->arena;
    struct item *item = &builder->item;
    if (builder->text.size > 0) {
        item->text = arena_copy(arena, buf_slice(&builder->text));
        item->oddities = arena_copy(arena, buf_slice(&builder->oddities));
        item->words = copy_words(arena, &builder->words);
        item->open_calls = copy_words(arena, &builder->open_calls);
        VEC_PUSH(arena, &builder->outline->items, *item);
    }
    *item = (struct item){.kind = ITEM_TEXT};
    builder->text.size = builder->oddities.size = 0;
    builder->words.count = builder->open_calls.count = 0;
    builder->callee = NULL;
    builder->stamp = ++builder->vocabulary->last_stamp;
}

/* Compilers check the nesting of conditions even within a block that they leave out. */
static void check_nesting(struct builder *builder, enum item_kind kind)
{
    const size_t depth = builder->has_else.count;
    if (kind == ITEM_IF)
        VEC_PUSH(&builder->scratch, &builder->has_else, false);
    else if (kind != ITEM_ELIF && kind != ITEM_ELSE && kind != ITEM_ENDIF)
        return;
    else if (depth == 0 || (kind != ITEM_ENDIF && builder->has_else.items[depth - 1]))
        builder->outline->refusal = "an #else, #elif or #endif is out of place";
    else if (kind == ITEM_ENDIF)
        builder->has_else.count--;
    else
        builder->has_else.items[depth - 1] = kind == ITEM_ELSE;
}

static void add_directive(struct builder *builder, const struct line *line)
{
    end_item(builder);
    const char *refusal = directive_parse(builder->vocabulary, line, &builder->item);
    if (refusal != NULL)
        builder->outline->refusal = refusal;
    check_nesting(builder, builder->item.kind);
    add_line(builder, line, builder->item.name != NULL ? 3 : 2);
    end_item(builder);
}

static void add_text(struct builder *builder, const struct line *line)
{
    for (size_t i = 0; i < line->tokens.count; i++) {
        if (line->tokens.items[i].text.data[0] == '#')
            builder->item.kind = ITEM_UNSUPPORTED;
    }
    add_line(builder, line, 0);
}

/* Returns whether the raw text has "#version" anywhere, with or without spaces after the #. */
static bool mentions_version(struct slice text)
{
    for (struct slice before; slice_split(&text, '#', &before);) {
        while (text.size > 0 && (text.data[0] == ' ' || text.data[0] == '\t'))
            text = slice_after(text, 1);
        if (slice_starts_with(text, SLICE("version")))
            return true;
    }
    return false;
}

/*
 * Returns whether `line`, the file's first directive, is a #version that glslang is certain to
 * find. glslang scans the raw text for #version before it preprocesses, and a comment within or
 * right after the directive can make that scan misread the number or the profile. `after` is the
 * text that follows the line.
 */
static bool is_clear_version(const struct line *line, struct slice after)
{
    const struct token *tokens = line->tokens.items;
    const size_t count = line->tokens.count;
    if (count < 3 || !token_is(tokens[1], "version") || line->is_continued)
        return false;
    const char *end = tokens[count - 1].text.data + tokens[count - 1].text.size;
    const struct slice raw = {tokens[0].text.data, (size_t)(end - tokens[0].text.data)};
    const struct slice comment = {end, (size_t)(after.data - end)};
    return !line->has_comment ||
           (!slice_contains(raw, SLICE("/")) && slice_starts_with(comment, SLICE(" ")) &&
            slice_starts_with(slice_trim(comment), SLICE("// ")));
}

static void read_source(struct builder *builder, struct slice source)
{
    struct outline *outline = builder->outline;
    struct line_reader reader = {.rest = slice_without_bom(source), .arena = &builder->scratch};
    const struct line *line = &reader.line;
    outline->has_bom = reader.rest.size < source.size;
    bool has_clear_version = false;
    end_item(builder);
    for (size_t number = 0; outline->refusal == NULL && line_reader_next(&reader); number++) {
        if (line->tokens.count > 0 && token_is(line->tokens.items[0], "#")) {
            if (outline->items.count == 0 && builder->text.size == 0) {
                has_clear_version = is_clear_version(line, reader.rest);
                outline->has_leading_version = has_clear_version && number == 0;
            }
            add_directive(builder, line);
        } else if (line->tokens.count > 0 || line->is_continued) {
            add_text(builder, line);
        }
    }
    end_item(builder);
    outline->has_odd_comment = reader.has_odd_comment;
    outline->has_hidden_version = !has_clear_version && mentions_version(source);
    if (reader.refusal != NULL)
        outline->refusal = reader.refusal;
    else if (outline->refusal == NULL && builder->has_else.count > 0)
        outline->refusal = "an #if has no #endif in its file";
}

const struct outline *outline_cache_get(struct outline_cache *cache, struct slice source,
                                        struct hash hash)
{
    struct outline *outline = table_get(&cache->outlines, SLICE_OVER(hash));
    if (outline != NULL)
        return outline;
    outline = ARENA_NEW(&cache->vocabulary.arena, struct outline, 1);
    struct builder builder = {.vocabulary = &cache->vocabulary, .outline = outline};
    read_source(&builder, source);
    buf_close(&builder.text);
    buf_close(&builder.oddities);
    arena_close(&builder.scratch);
    table_put(&cache->outlines, SLICE_OVER(hash), outline);
    cache->source_size += source.size + OUTLINE_OVERHEAD;
    return outline;
}

void outline_cache_close(struct outline_cache *cache)
{
    table_close(&cache->outlines);
    vocabulary_close(&cache->vocabulary);
    *cache = (struct outline_cache){0};
}

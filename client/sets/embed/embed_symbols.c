#include "client/sets/embed/embed_symbols.h"

#include "client/sets/embed/c_names.h"
#include "client/sets/embed/embed_files.h"
#include "client/sets/manifest/names.h"
#include "proto/base/mem.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char own_name[] = "a name that the generated files use";

enum symbol_kind { SYMBOL_OBJECT, SYMBOL_MACRO };

struct symbols {
    struct embed *embed;
    struct arena *arena;
    const char *private_prefix; /* starts the names that are internal to the generated files */
    struct table reserved;      /* maps each reserved name to a phrase for error messages */
    struct table own_words;     /* words in the generated code, which no macro may redefine */
    struct table owners;        /* maps each C name to the variant or feature that has it */
};

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static bool has_prefix(struct slice word, const char *prefix)
{
    const size_t size = strlen(prefix);
    return word.size > size && slice_starts_with(word, slice_of(prefix)) && word.data[size] == '_';
}

/*
 * Reserves the identifiers that the generated code uses. They are collected from the code for an
 * empty set, so that nobody has to maintain a list of them.
 */
static void reserve_own_words(struct symbols *symbols)
{
    const struct embed *embed = symbols->embed;
    for (const char *at = embed_fixed_text(embed->options, symbols->arena); *at != '\0';) {
        struct slice word = {at, 0};
        while (is_word_character(at[word.size]))
            word.size++;
        if (has_prefix(word, embed->options->name) || has_prefix(word, embed->macro_prefix))
            table_put(&symbols->reserved, word, mem_unconst(own_name));
        else if (word.size > 0)
            table_add(&symbols->own_words, word);
        const char *comment_end = text_after(at, "/*") != NULL ? strstr(at, "*/") : NULL;
        at = comment_end != NULL ? comment_end : at + MAX_OF(word.size, 1);
    }
}

/* Claims `symbol` for the variant or feature `name`. Returns an error message, or null. */
static const char *take(struct symbols *symbols, const char *symbol, enum symbol_kind kind,
                        const char *name)
{
    const struct slice key = slice_of(symbol);
    const char *owner = table_get(&symbols->owners, key);
    if (owner != NULL)
        return arena_printf(symbols->arena, "'%s' and '%s' would both be %s in C", owner, name,
                            symbol);
    if (!name_is_identifier(symbol))
        return arena_printf(symbols->arena, "'%s' would be %s in C, which starts with a digit",
                            name, symbol);
    const char *what = table_get(&symbols->reserved, key);
    if (what == NULL)
        what = c_name_reserved_by_form(symbol);
    if (what == NULL && (text_after(symbol, symbols->private_prefix) != NULL ||
                         (kind == SYMBOL_MACRO && table_get(&symbols->own_words, key) != NULL)))
        what = own_name;
    if (what != NULL)
        return arena_printf(symbols->arena, "'%s' would be %s in C, which is %s", name, symbol,
                            what);
    table_put(&symbols->owners, key, mem_unconst(name));
    return NULL;
}

static const char *take_files(struct symbols *symbols)
{
    const struct embed *embed = symbols->embed;
    const enum symbol_kind kind = embed->options->compresses ? SYMBOL_MACRO : SYMBOL_OBJECT;
    for (size_t i = 0; i < embed->files.count; i++) {
        const struct embedded *file = &embed->files.items[i];
        const char *error = take(symbols, file->symbol, kind, file->item.name);
        if (error == NULL && file->size_symbol != NULL)
            error = take(symbols, file->size_symbol, SYMBOL_OBJECT, file->item.name);
        if (error != NULL)
            return place_describe(&file->item.place, symbols->arena, error);
    }
    return NULL;
}

static const char *take_feature_macros(struct symbols *symbols)
{
    const struct embed *embed = symbols->embed;
    for (size_t i = 0; i < embed->feature_macros.count; i++) {
        const struct feature_macro *macro = &embed->feature_macros.items[i];
        const char *error = take(symbols, macro->name, SYMBOL_MACRO, macro->feature->name);
        if (error != NULL)
            return place_describe(&macro->feature->place, symbols->arena, error);
    }
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const struct embedded *const *)a)->item.name,
                  (*(const struct embedded *const *)b)->item.name);
}

static const char *sort_files(struct embed *embed)
{
    const size_t count = embed->files.count;
    embed->sorted = ARENA_NEW(&embed->arena, const struct embedded *, count + 1);
    for (size_t i = 0; i < count; i++)
        embed->sorted[i] = &embed->files.items[i];
    qsort(embed->sorted, count, sizeof(const struct embedded *), compare_names);
    for (size_t i = 1; i < count; i++) {
        const struct embed_item *item = &embed->sorted[i]->item;
        if (text_equal(item->name, embed->sorted[i - 1]->item.name))
            return place_describe(
                &item->place, &embed->arena,
                arena_printf(&embed->arena, "two embedded files have the name '%s'", item->name));
    }
    return NULL;
}

/*
 * Returns START_TEXT as a C identifier. Most punctuation becomes its hexadecimal code, so that
 * labels such as "<" and ">" get different names.
 */
static const char *join(struct arena *arena, const char *start, const char *text)
{
    struct buf name = {0};
    buf_printf(&name, "%s_", start);
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at < 0x80 && isalnum(*at))
            buf_putc(&name, (char)*at);
        else if (strchr("_-./ ", *at) != NULL)
            buf_putc(&name, '_');
        else
            buf_printf(&name, "x%02x", *at);
    }
    return arena_take(arena, &name).data;
}

static const char *take_for_lookup(struct symbols *symbols, struct typed_lookup *lookup,
                                   const char *symbol)
{
    if (lookup->why_absent == NULL && take(symbols, symbol, SYMBOL_MACRO, lookup->function) != NULL)
        lookup->why_absent = arena_printf(symbols->arena, "%s would have two meanings", symbol);
    return symbol;
}

static void add_lookup(struct symbols *symbols, const struct grid *grid, bool shares_id)
{
    struct embed *embed = symbols->embed;
    struct arena *arena = symbols->arena;
    const char *set = embed->options->name;
    struct typed_lookup lookup = {
        .grid = grid,
        .function = join(arena, join(arena, set, "select"), grid->id),
        .axes = ARENA_NEW(arena, struct typed_axis, grid->axis_count),
    };
    if (shares_id || grid->is_ambiguous)
        lookup.why_absent = "several shaders have that id; give each an 'id' of its own";
    take_for_lookup(symbols, &lookup, lookup.function);
    for (size_t i = 0; i < grid->axis_count && lookup.why_absent == NULL; i++) {
        const struct strings *labels = &grid->axes[i].labels;
        struct typed_axis *axis = &lookup.axes[i];
        axis->type = take_for_lookup(symbols, &lookup,
                                     join(arena, join(arena, set, grid->id), grid->axes[i].name));
        for (size_t j = 0; j < labels->count; j++)
            VEC_PUSH(arena, &axis->constants,
                     take_for_lookup(symbols, &lookup, join(arena, axis->type, labels->items[j])));
    }
    VEC_PUSH(arena, &embed->lookups, lookup);
}

/* An id gets a typed look-up if exactly one of its grids has axes. */
static void add_lookups(struct symbols *symbols)
{
    const struct grids *grids = &symbols->embed->grids;
    for (size_t next = 0; next < grids->count;) {
        const char *id = grids->items[next]->id;
        const struct grid *with_axes = NULL;
        bool shares_id = false;
        for (; next < grids->count && text_equal(grids->items[next]->id, id); next++) {
            if (grids->items[next]->axis_count == 0)
                continue;
            shares_id = with_axes != NULL;
            with_axes = grids->items[next];
        }
        if (with_axes != NULL)
            add_lookup(symbols, with_axes, shares_id);
    }
}

static void make_grids(struct embed *embed)
{
    struct grid_entry *entries = ARENA_NEW(&embed->arena, struct grid_entry, embed->files.count);
    for (size_t i = 0; i < embed->files.count; i++)
        entries[i] = (struct grid_entry){embed->sorted[i]->item.id, embed->sorted[i]->item.variant};
    embed->grids = grids_make(&embed->arena, entries, embed->files.count);
}

const char *embed_symbols_settle(struct embed *embed)
{
    struct arena *arena = &embed->arena;
    const char *select = join(arena, embed->options->name, "select");
    struct symbols symbols = {
        .embed = embed,
        .arena = arena,
        .private_prefix = arena_printf(arena, "shaderd_%s_", embed->options->name),
    };
    c_names_add_reserved(&symbols.reserved);
    reserve_own_words(&symbols);
    table_remove(&symbols.reserved, slice_of(select));
    const char *error = take_files(&symbols);
    if (error == NULL)
        error = take_feature_macros(&symbols);
    if (error == NULL)
        error = sort_files(embed);
    if (error == NULL) {
        embed->has_select = take(&symbols, select, SYMBOL_OBJECT, select) == NULL;
        make_grids(embed);
        add_lookups(&symbols);
    }
    table_close(&symbols.reserved);
    table_close(&symbols.own_words);
    table_close(&symbols.owners);
    return error;
}

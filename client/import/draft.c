#include "client/import/draft.h"

#include "client/import/products.h"
#include "proto/base/mem.h"

#include <ctype.h>
#include <string.h>

static bool is_in_word(char byte)
{
    return byte != '\0' && !ispunct((unsigned char)byte) && byte != ' ';
}

/*
 * Returns whether all labels have the same byte at that position. A brace never counts as shared,
 * because a template has no way to spell one.
 */
static bool is_shared(const struct import_choices *choices, size_t at, bool from_end)
{
    char shared = '\0';
    for (size_t i = 0; i < choices->count; i++) {
        const struct slice label = slice_of(choices->items[i].label);
        if (at >= label.size)
            return false;
        const char byte = label.data[from_end ? label.size - 1 - at : at];
        if ((i > 0 && byte != shared) || byte == '{' || byte == '}')
            return false;
        shared = byte;
    }
    return true;
}

static bool cuts_a_word(const struct import_choices *choices, size_t size, bool from_end)
{
    for (size_t i = 0; i < choices->count; i++) {
        const struct slice label = slice_of(choices->items[i].label);
        const size_t at = from_end ? label.size - size : size;
        if (at > 0 && is_in_word(label.data[at - 1]) && is_in_word(label.data[at]))
            return true;
    }
    return false;
}

/* Removes the whole words that all labels start or end with, and returns those words. */
static struct slice take_shared_text(struct import_choices *choices, struct arena *arena,
                                     bool from_end)
{
    size_t size = 0;
    while (is_shared(choices, size, from_end))
        size++;
    while (size > 0 && cuts_a_word(choices, size, from_end))
        size--;
    struct slice shared = {0};
    for (size_t i = 0; i < choices->count; i++) {
        const struct slice label = slice_of(choices->items[i].label);
        const size_t rest = label.size - size;
        shared = (struct slice){from_end ? label.data + rest : label.data, size};
        choices->items[i].label =
            from_end ? arena_copy(arena, (struct slice){label.data, rest}).data : label.data + size;
    }
    return shared;
}

/*
 * If each choice does nothing but define the same macro to be its label, returns that macro's name.
 * Otherwise returns null.
 */
static const char *sole_define(const struct import_choices *choices)
{
    const char *name = NULL;
    for (size_t i = 0; i < choices->count; i++) {
        const struct argument_set *set = &choices->items[i].arguments;
        if (set->count != 1 || set->items[0]->define == NULL ||
            !text_equal(set->items[0]->value, choices->items[i].label) ||
            (name != NULL && !text_equal(name, set->items[0]->define)))
            return NULL;
        name = set->items[0]->define;
    }
    return name;
}

/* Returns a name for an axis: the macro that takes the most values, in lower case. */
static const char *suggest_name(struct arena *arena, const struct import_choices *choices)
{
    struct table counts = {0}; /* of size_t, by macro */
    struct table seen = {0};
    const char *best = "variant";
    size_t most = 1;
    for (size_t i = 0; i < choices->count; i++) {
        const struct argument_set *set = &choices->items[i].arguments;
        for (size_t j = 0; j < set->count; j++) {
            const char *macro = set->items[j]->define;
            if (macro == NULL || !table_add(&seen, SLICE_OVER(set->items[j]->number)))
                continue;
            size_t *count = table_get(&counts, slice_of(macro));
            if (count == NULL)
                table_put(&counts, slice_of(macro), count = ARENA_NEW(arena, size_t, 1));
            best = ++*count > most ? macro : best;
            most = MAX_OF(most, *count);
        }
    }
    table_close(&seen);
    table_close(&counts);
    struct buf name = {0};
    for (; *best != '\0'; best++)
        buf_putc(&name, (char)tolower((unsigned char)*best));
    return arena_take(arena, &name).data;
}

/*
 * Returns whether a new axis can have this name. `braced` joins all the sources, flags and values
 * that contain a brace. If it has {NAME}, an axis called NAME would wrongly be expanded there.
 */
static bool is_free(struct arena *arena, const struct draft_shader *shader, struct slice braced,
                    const char *name)
{
    for (size_t i = 0; i < shader->axes.count; i++) {
        if (text_equal(shader->axes.items[i].name, name))
            return false;
    }
    return !slice_contains(braced, slice_of(arena_printf(arena, "{%s", name)));
}

static struct draft_axis name_axis(struct arena *arena, const struct draft_shader *shader,
                                   struct slice braced, const struct import_choices *choices)
{
    const char *define = sole_define(choices);
    if (define != NULL && is_free(arena, shader, braced, define))
        return (struct draft_axis){define, *choices, true};
    const char *stem = suggest_name(arena, choices);
    const char *name = stem;
    for (size_t number = 2; !is_free(arena, shader, braced, name); number++)
        name = arena_printf(arena, "%s%zu", stem, number);
    return (struct draft_axis){name, *choices, false};
}

static struct draft_shader make_shader(struct arena *arena, struct slice braced,
                                       const struct product_of_axes *product)
{
    struct draft_shader shader = {0};
    struct buf name = {0};
    for (size_t i = 0; i < product->count; i++) {
        /* Copy the choices, because other products may share this axis. */
        struct import_choices *choices = ARENA_NEW(arena, struct import_choices, 1);
        for (size_t j = 0; j < product->items[i].count; j++)
            VEC_PUSH(arena, choices, product->items[i].items[j]);
        const struct argument_set shared = import_choices_hoist(choices, arena);
        shader.arguments = argument_set_union(arena, &shader.arguments, &shared);
        buf_append(&name, take_shared_text(choices, arena, false));
        const struct slice ending = take_shared_text(choices, arena, true);
        if (choices->count > 1 || choices->items[0].label[0] != '\0') {
            const struct draft_axis axis = name_axis(arena, &shader, braced, choices);
            VEC_PUSH(arena, &shader.axes, axis);
            buf_printf(&name, "{%s}", axis.name);
        }
        buf_append(&name, ending);
    }
    shader.name = arena_take(arena, &name).data;
    return shader;
}

static void keep_if_braced(struct buf *braced, const char *text)
{
    if (text != NULL && strchr(text, '{') != NULL)
        buf_puts(braced, text);
}

static struct slice braced_text(struct arena *arena, const struct import_choices *variants,
                                const struct variant_origins *origins)
{
    struct buf braced = {0};
    struct table seen = {0};
    for (size_t i = 0; i < variants->count; i++) {
        const struct argument_set *set = &variants->items[i].arguments;
        keep_if_braced(&braced, origins->items[i].source);
        for (size_t j = 0; j < set->count; j++) {
            if (!table_add(&seen, SLICE_OVER(set->items[j]->number)))
                continue;
            keep_if_braced(&braced, set->items[j]->value);
            for (size_t k = 0; k < set->items[j]->flags.count; k++)
                keep_if_braced(&braced, set->items[j]->flags.items[k]);
        }
    }
    table_close(&seen);
    return arena_take(arena, &braced);
}

/* The variants of one source and one compiler. */
struct family {
    const struct variant_origin *origin;
    struct import_choices variants;
};

static void add_family(struct draft *draft, struct arena *arena, struct slice braced,
                       const struct family *family)
{
    const struct products products = products_find(arena, &family->variants);
    for (size_t i = 0; i < products.count; i++) {
        struct draft_shader shader = make_shader(arena, braced, &products.items[i]);
        shader.sources = strings_over(&family->origin->source, 1);
        if (!text_equal(family->origin->compiler, draft->compiler))
            shader.compiler = family->origin->compiler;
        VEC_PUSH(arena, &draft->shaders, shader);
    }
}

struct draft draft_make(struct arena *arena, struct import_choices *variants,
                        const struct variant_origins *origins)
{
    const struct slice braced = braced_text(arena, variants, origins);
    struct draft draft = {.compiler = origins->items[0].compiler};
    bool mixes_compilers = false;
    for (size_t i = 0; i < origins->count; i++)
        mixes_compilers |= !text_equal(origins->items[i].compiler, draft.compiler);
    /*
     * Shared arguments move to the top level only if there is one compiler, since flags differ
     * between compilers.
     */
    if (!mixes_compilers)
        draft.arguments = import_choices_hoist(variants, arena);
    struct table families = {0};
    struct strings keys = {0};
    for (size_t i = 0; i < variants->count; i++) {
        const struct variant_origin *origin = &origins->items[i];
        const char *key = arena_printf(arena, "%s %s", origin->compiler, origin->source);
        struct family *family = table_get(&families, slice_of(key));
        if (family == NULL) {
            table_put(&families, slice_of(key), family = ARENA_NEW(arena, struct family, 1));
            family->origin = origin;
            VEC_PUSH(arena, &keys, key);
        }
        VEC_PUSH(arena, &family->variants, variants->items[i]);
    }
    strings_sort_unique(&keys);
    for (size_t i = 0; i < keys.count; i++)
        add_family(&draft, arena, braced, table_get(&families, slice_of(keys.items[i])));
    table_close(&families);
    return draft;
}

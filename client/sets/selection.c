#include "client/sets/selection.h"

#include "client/sets/manifest/glob.h"
#include "client/sets/manifest/template.h"
#include "proto/base/path.h"
#include "proto/base/suggest.h"

#include <string.h>

/* One test that a variant must pass. */
struct term {
    enum { TERM_NAME, TERM_SOURCE, TERM_AXIS } kind;
    struct slice axis;
    struct slice glob;
    struct source_glob from_working_folder;
    struct source_glob from_manifest;
    struct stamp file; /* identifies the source even if it is named through a link */
};

struct terms {
    VEC_FIELDS(struct term);
};

struct selector {
    struct arena *arena;
    const struct manifest *manifest;
    const struct variants *variants;
    bool *is_selected; /* by variant */
};

static struct term make_term(const struct selector *selector, struct term term)
{
    struct arena *arena = selector->arena;
    const char *here = selector->manifest->working_folder;
    const char *pattern = arena_copy(arena, term.glob).data;
    const char *folder = path_resolve(arena, here, path_folder(arena, selector->manifest->path));
    term.from_working_folder = source_glob_make(arena, here, pattern);
    term.from_manifest = source_glob_make(arena, folder, pattern);
    term.file = stamp_of_path(pattern);
    return term;
}

static bool is_source(const struct term *term, const struct variant *variant)
{
    if (term->glob.size == 0)
        return false;
    if (source_glob_matches(&term->from_working_folder, variant->full_path))
        return true;
    return stamp_kind(term->file) == FILE_REGULAR
               ? stamp_equal(term->file, stamp_of_path(variant->source))
               : source_glob_matches(&term->from_manifest, variant->full_path);
}

static bool matches_text(const struct term *term, const char *text)
{
    return slice_equal(term->glob, slice_of(text)) || glob_matches(term->glob, slice_of(text));
}

static bool passes(const struct term *term, const struct variant *variant)
{
    if (term->kind == TERM_NAME)
        return matches_text(term, variant->name);
    const struct axis *axis =
        term->kind == TERM_AXIS ? shader_find_axis(variant->shader, term->axis) : NULL;
    if (axis != NULL)
        return matches_text(term, axis_choice(axis, variant->number)->label);
    return (term->kind == TERM_SOURCE || slice_equal(term->axis, SLICE("source"))) &&
           is_source(term, variant);
}

/* Selects the variants that pass all of the terms, and returns whether there are any. */
static bool select_passing(struct selector *selector, const struct term *terms, size_t count)
{
    bool has_any = false;
    for (size_t i = 0; i < selector->variants->count && count > 0; i++) {
        size_t passed = 0;
        while (passed < count && passes(&terms[passed], &selector->variants->items[i]))
            passed++;
        selector->is_selected[i] |= passed == count;
        has_any |= passed == count;
    }
    return has_any;
}

/* Returns no terms unless `text` is a list of AXIS=GLOB. */
static struct terms read_axis_terms(const struct selector *selector, const char *text)
{
    struct terms terms = {0};
    for (struct slice rest = slice_of(text), pair; slice_split(&rest, ',', &pair);) {
        struct term term = {.kind = TERM_AXIS, .glob = pair};
        if (!slice_contains(pair, SLICE("=")))
            return (struct terms){0};
        slice_split(&term.glob, '=', &term.axis);
        VEC_PUSH(selector->arena, &terms, make_term(selector, term));
    }
    return terms;
}

static const char *explain_no_match(const struct selector *selector, const struct terms *terms)
{
    struct arena *arena = selector->arena;
    struct strings axes = {0};
    VEC_PUSH(arena, &axes, "source");
    for (size_t i = 0; i < selector->manifest->shaders.count; i++) {
        const struct shader *shader = &selector->manifest->shaders.items[i];
        for (size_t j = 0; j < shader->axes.count; j++)
            VEC_PUSH(arena, &axes, shader->axes.items[j].name);
    }
    for (size_t i = 0; i < terms->count; i++) {
        const char *axis = arena_copy(arena, terms->items[i].axis).data;
        if (!strings_contain(&axes, axis))
            return arena_printf(arena, "no shader has the axis '%s'%s", axis,
                                suggest_nearest(arena, axis, &axes));
    }
    return "--list prints their names";
}

static const char *select_by(struct selector *selector, const char *text)
{
    const struct term name = {.kind = TERM_NAME, .glob = slice_of(text)};
    const struct term source =
        make_term(selector, (struct term){.kind = TERM_SOURCE, .glob = slice_of(text)});
    const struct terms axes = read_axis_terms(selector, text);
    if (select_passing(selector, &name, 1) || select_passing(selector, &source, 1) ||
        select_passing(selector, axes.items, axes.count))
        return NULL;
    return arena_printf(selector->arena, "shaderd: --only '%s' matches no variant; %s", text,
                        explain_no_match(selector, &axes));
}

const char *selection_make(struct selection *selection, struct arena *arena,
                           const struct strings *only, const struct manifest *manifest,
                           const struct variants *variants)
{
    struct selector selector = {arena, manifest, variants, ARENA_NEW(arena, bool, variants->count)};
    const char *error = NULL;
    for (size_t i = 0; i < only->count && error == NULL; i++)
        error = select_by(&selector, only->items[i]);
    for (size_t i = 0; i < variants->count; i++) {
        if (only->count == 0 || selector.is_selected[i])
            VEC_PUSH(arena, selection, i);
    }
    return error;
}

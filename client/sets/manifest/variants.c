#include "client/sets/manifest/variants.h"

#include "client/sets/manifest/cost.h"
#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/names.h"
#include "client/sets/manifest/patterns.h"
#include "client/sets/manifest/template.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

struct expansion {
    struct variants *variants;
    struct arena *arena;
    struct sources *sources;
    const char *working_folder;

    /* These members are for one shader. The arrays are indexed by the combination of choices. */
    struct matcher matcher;
    bool *is_excluded;
    const struct matched_rule **source_exclusions; /* exclusions that apply only to some sources */
    const struct matched_rule **rules;
    const struct rule *rule; /* the rule whose pattern is being matched */
    /* The array to which prepend_rule() adds `rule`: `source_exclusions` or `rules`. */
    const struct matched_rule **lists;
};

static void exclude(struct matcher *matcher, size_t number)
{
    CONTAINER_OF(matcher, struct expansion, matcher)->is_excluded[number] = true;
}

static void prepend_rule(struct matcher *matcher, size_t number)
{
    struct expansion *expansion = CONTAINER_OF(matcher, struct expansion, matcher);
    const struct matched_rule *first = expansion->lists[number];
    if (expansion->is_excluded[number] || (first != NULL && first->rule == expansion->rule))
        return;
    struct matched_rule *matched = ARENA_NEW(expansion->arena, struct matched_rule, 1);
    *matched = (struct matched_rule){expansion->rule, first};
    expansion->lists[number] = matched;
}

static void match_patterns(struct expansion *expansion, const struct shader *shader,
                           struct arena *scratch)
{
    const size_t count = shader->combination_count;
    expansion->is_excluded = ARENA_NEW(scratch, bool, count);
    matcher_init(&expansion->matcher, scratch, shader);
    expansion->lists = expansion->source_exclusions =
        ARENA_NEW(scratch, const struct matched_rule *, count);
    for (size_t i = 0; i < shader->exclusions.count; i++) {
        expansion->rule = &shader->exclusions.items[i];
        expansion->matcher.found =
            expansion->rule->pattern.sources.count > 0 ? prepend_rule : exclude;
        matcher_run(&expansion->matcher, &expansion->rule->pattern);
    }
    expansion->lists = expansion->rules = ARENA_NEW(scratch, const struct matched_rule *, count);
    expansion->matcher.found = prepend_rule;
    for (size_t i = shader->rules.count; i > 0; i--) {
        expansion->rule = &shader->rules.items[i - 1];
        matcher_run(&expansion->matcher, &expansion->rule->pattern);
    }
}

static bool is_excluded_by_source(const struct expansion *expansion, const struct variant *variant)
{
    for (const struct matched_rule *matched = expansion->source_exclusions[variant->number];
         matched != NULL; matched = matched->next) {
        if (source_filter_passes(&matched->rule->pattern.sources, variant->full_path))
            return true;
    }
    return variant->file->has_axes &&
           !source_filter_passes(&variant->shader->exceptions, variant->full_path);
}

/*
 * Completes `variant` and adds it. The caller has set its number, and all the members that are the
 * same for every variant of its file.
 */
static const char *add_variant(struct expansion *expansion, struct variant variant)
{
    struct arena *arena = expansion->arena;
    struct source_file file = *variant.file;
    const char *problem = NULL;
    if (file.has_axes) {
        problem = manifest_find_file(
            expansion->sources, arena, &file.node->place,
            template_expand(arena, file.node->text.data, variant.shader, variant.number),
            &file.path);
        variant.source = file.path;
        variant.full_path = source_glob_path(arena, expansion->working_folder, file.path);
        variant.id = name_make_id(arena, variant.shader, &file);
    }
    if (is_excluded_by_source(expansion, &variant))
        return NULL;
    if (problem != NULL)
        return place_describe(&file.node->place, arena,
                              arena_printf(arena, "cannot read the source %s", problem));
    variant.name = name_make(arena, variant.shader, &file, variant.number);
    problem = name_check(arena, variant.name);
    if (problem != NULL)
        return place_describe(&variant.shader->place, arena, problem);
    variant.file_name = arena_printf(arena, "%s.spv", variant.name);
    variant.rules = expansion->rules[variant.number];
    VEC_PUSH(arena, expansion->variants, variant);
    return NULL;
}

static const char *add_shader(struct expansion *expansion, const struct shader *shader)
{
    struct arena scratch = {0};
    const char *error = NULL;
    match_patterns(expansion, shader, &scratch);
    for (size_t i = 0; i < shader->files.count; i++) {
        const struct source_file *file = &shader->files.items[i];
        struct variant variant = {.id = name_make_id(expansion->arena, shader, file),
                                  .shader = shader,
                                  .file = file,
                                  .source = file->path,
                                  .full_path = file->full_path,
                                  .is_spirv = true};
        for (; variant.number < shader->combination_count && error == NULL; variant.number++) {
            if (!expansion->is_excluded[variant.number])
                error = add_variant(expansion, variant);
        }
    }
    arena_close(&scratch);
    return error;
}

const char *variants_expand(struct variants *variants, struct arena *arena, struct sources *sources,
                            const struct manifest *manifest)
{
    struct expansion expansion = {.variants = variants,
                                  .arena = arena,
                                  .sources = sources,
                                  .working_folder = manifest->working_folder};
    const char *error = cost_check(manifest, arena);
    /*
     * Allocate the list once, because a list that grew would leave each earlier copy in the arena.
     */
    *variants = (struct variants){0};
    for (size_t i = 0; i < manifest->shaders.count && error == NULL; i++) {
        const struct shader *shader = &manifest->shaders.items[i];
        variants->capacity += shader->files.count * shader->combination_count;
    }
    variants->items = arena_alloc(arena, variants->capacity * sizeof *variants->items);
    for (size_t i = 0; i < manifest->shaders.count && error == NULL; i++)
        error = add_shader(&expansion, &manifest->shaders.items[i]);
    return error;
}

static const char *describe_clash(struct arena *arena, const char *name,
                                  const struct shader *shader, const struct shader *owner)
{
    const struct place *other = &owner->place;
    const char *advice = "put each axis in 'name' as {AXIS}, and each value in its axis once";
    if (owner != shader && text_equal(other->path, shader->place.path))
        advice = arena_printf(arena, "the other is from line %zu", other->line);
    else if (owner != shader)
        advice = arena_printf(arena, "the other is from %s:%zu", other->path, other->line);
    else if (shader->files.count > 1)
        advice = "put each axis in 'name' as {AXIS}, and the file as {dir}{stem}_{ext}";
    return arena_printf(arena, "two variants have the name '%s'; %s", name, advice);
}

const char *variants_check_names(const struct variants *variants, struct arena *arena)
{
    struct table owners = {0};
    const char *error = NULL;
    for (size_t i = 0; i < variants->count && error == NULL; i++) {
        const struct variant *variant = &variants->items[i];
        const struct slice name = slice_of(path_fold_case(arena, variant->name));
        const struct shader *owner = table_get(&owners, name);
        if (owner != NULL)
            error = place_describe(&variant->shader->place, arena,
                                   describe_clash(arena, variant->name, variant->shader, owner));
        table_put(&owners, name, mem_unconst(variant->shader));
    }
    table_close(&owners);
    return error;
}

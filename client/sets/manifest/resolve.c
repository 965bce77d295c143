#include "client/sets/manifest/resolve.h"

#include "client/sets/manifest/loader.h"
#include "client/sets/manifest/names.h"
#include "client/sets/manifest/template.h"

#include <string.h>

struct merge {
    struct resolved sum;
    const struct resolver *resolver;
    const struct variant *variant; /* may be null */
    struct arena *arena;
    enum value_braces braces;
    enum validation validation;
    /*
     * For each macro that the manifest sets to null, how many defines `sum` had by then, as a
     * size_t. Any definition of the macro among those first defines is dropped at the end.
     */
    struct table undefined;
};

const struct feature_test *feature_tests_first_unmet(const struct feature_tests *tests,
                                                     const bool *is_missing)
{
    for (size_t i = 0; i < tests->count; i++) {
        if (is_missing[tests->items[i].feature] != tests->items[i].wants_missing)
            return &tests->items[i];
    }
    return NULL;
}

static const char *expand(struct merge *merge, const char *text)
{
    const struct variant *variant = merge->variant;
    return variant != NULL ? template_expand(merge->arena, text, variant->shader, variant->number)
                           : text;
}

/*
 * Records `problem`, if any, as the variant's error. Returns true if `problem` is null. Without a
 * variant nothing is recorded, because the text may be invalid only for its unexpanded {AXIS}.
 */
static bool check(struct merge *merge, const struct node *node, const char *problem)
{
    if (problem != NULL && merge->sum.error == NULL && merge->variant != NULL)
        merge->sum.error = place_describe(&node->place, merge->arena, problem);
    return problem == NULL;
}

static void add_flags(struct merge *merge, const struct nodes *nodes)
{
    struct strings words = {0};
    for (size_t i = 0; i < nodes->count; i++)
        VEC_PUSH(merge->arena, &words, expand(merge, nodes->items[i]->text.data));
    for (size_t i = 0; i < words.count; i++) {
        const struct node *first = nodes->items[i];
        struct compile_flags flags = merge->sum.flags;
        if (check(merge, first,
                  compile_flags_take(&flags, merge->arena, merge->resolver->sources,
                                     first->place.folder, &words, &i)))
            merge->sum.flags = flags;
    }
}

static void add_define(struct merge *merge, const struct member *define, size_t earlier_count)
{
    struct arena *arena = merge->arena;
    const char *name = expand(merge, define->name);
    if (!check(merge, define->key, attributes_check_macro_name(arena, name)))
        return;
    if (define->value->is_null) {
        size_t *end = ARENA_NEW(arena, size_t, 1);
        *end = earlier_count;
        table_put(&merge->undefined, slice_of(name), end);
        return;
    }
    const char *typed = define->value->text.data;
    const char *value = merge->braces == BRACES_EXPANDED ? expand(merge, typed) : typed;
    merge->sum.has_expanded_value |= value != typed;
    struct strings *defines = &merge->sum.flags.defines;
    VEC_PUSH(arena, defines, arena_printf(arena, "%s=%s", name, value));
}

static void add_step(struct merge *merge, const struct step *step)
{
    struct arena *arena = merge->arena;
    struct step_spec spec = {.flags = {.compiler = step->tool}};
    struct strings words = {0};
    for (size_t i = 0; i < step->flags.count; i++)
        VEC_PUSH(arena, &words, expand(merge, step->flags.items[i]->text.data));
    check(merge, step->node,
          compile_flags_parse(&spec.flags, arena, merge->resolver->sources, &words));
    if (step->output != NULL)
        check(merge, step->output,
              name_make_output(arena, step->output->text.data, merge->variant, &spec.output));
    if (merge->sum.first_step == NULL)
        merge->sum.first_step = step->node;
    VEC_PUSH(arena, &merge->sum.steps, spec);
}

static void add_tests(struct arena *arena, struct feature_tests *tests,
                      const struct feature_tests *more)
{
    for (size_t i = 0; i < more->count; i++)
        VEC_PUSH(arena, tests, more->items[i]);
}

static void add_attributes(struct merge *merge, const struct attributes *attributes)
{
    const size_t earlier_count = merge->sum.flags.defines.count;
    add_flags(merge, &attributes->flags);
    for (size_t i = 0; i < attributes->defines.count; i++)
        add_define(merge, &attributes->defines.items[i], earlier_count);
    for (size_t i = 0; i < attributes->steps.count && merge->variant != NULL; i++)
        add_step(merge, &attributes->steps.items[i]);
    add_tests(merge->arena, &merge->sum.requires, &attributes->requires);
    if (attributes->validation != VALIDATION_UNSET)
        merge->validation = attributes->validation;
}

static void add_rule(struct merge *merge, const struct rule *rule)
{
    const struct source_filter *sources = &rule->pattern.sources;
    const bool fits_source = merge->variant != NULL
                                 ? source_filter_passes(sources, merge->variant->full_path)
                                 : sources->count == 0;
    if (!fits_source ||
        feature_tests_first_unmet(&rule->features, merge->resolver->is_missing) != NULL)
        return;
    add_tests(merge->arena, &merge->sum.tested, &rule->features);
    add_attributes(merge, &rule->attributes);
}

/*
 * A shader with another compiler inherits only the top level's defines and include folders, because
 * only those mean the same to every compiler.
 */
static void change_compiler(struct compile_flags *flags, const struct compiler *compiler)
{
    if (compiler != flags->compiler)
        *flags = (struct compile_flags){
            .compiler = compiler, .defines = flags->defines, .include_dirs = flags->include_dirs};
}

static void add_variant(struct merge *merge, const struct variant *variant)
{
    const struct shader *shader = variant->shader;
    change_compiler(&merge->sum.flags, shader->compiler);
    add_attributes(merge, &shader->attributes);
    for (size_t i = 0; i < shader->axes.count; i++)
        add_attributes(merge, &axis_choice(&shader->axes.items[i], variant->number)->attributes);
    for (const struct matched_rule *matched = variant->rules; matched != NULL;
         matched = matched->next)
        add_rule(merge, matched->rule);
}

static void drop_undefined(struct strings *defines, const struct table *undefined)
{
    size_t kept = 0;
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const size_t *end = table_get(undefined, (struct slice){define, strcspn(define, "=")});
        if (end == NULL || i >= *end)
            defines->items[kept++] = define;
    }
    defines->count = kept;
}

struct resolved resolve_variant(const struct resolver *resolver, const struct variant *variant,
                                struct arena *arena, enum value_braces braces)
{
    struct merge merge = {
        .resolver = resolver, .variant = variant, .arena = arena, .braces = braces};
    merge.sum.flags.compiler = resolver->manifest->compiler;
    for (size_t i = 0; i < resolver->manifest->shared.count; i++)
        add_rule(&merge, &resolver->manifest->shared.items[i]);
    if (resolver->validation != VALIDATION_UNSET)
        merge.validation = resolver->validation;
    if (variant != NULL)
        add_variant(&merge, variant);
    drop_undefined(&merge.sum.flags.defines, &merge.undefined);
    table_close(&merge.undefined);
    compile_flags_override(&merge.sum.flags, arena, resolver->sources, &resolver->extra_flags);
    merge.sum.validates = merge.validation != VALIDATION_OFF;
    return merge.sum;
}

static bool can_fail(const struct attributes *attributes)
{
    return attributes->brace_count > 0 || attributes->steps.count > 0;
}

bool resolve_can_fail(const struct resolver *resolver, const struct variant *variant)
{
    const struct shader *shader = variant->shader;
    bool can = can_fail(&shader->attributes);
    for (size_t i = 0; i < resolver->manifest->shared.count; i++)
        can |= can_fail(&resolver->manifest->shared.items[i].attributes);
    for (size_t i = 0; i < shader->axes.count; i++)
        can |= can_fail(&axis_choice(&shader->axes.items[i], variant->number)->attributes);
    for (const struct matched_rule *matched = variant->rules; matched != NULL;
         matched = matched->next)
        can |= can_fail(&matched->rule->attributes);
    return can;
}

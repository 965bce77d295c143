#include "client/build/manifest/variants.h"

#include "client/build/manifest/exclusions.h"
#include "proto/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAME_SIZE = LIMIT_FILE_NAME_SIZE - sizeof ".spv",
    /* Of all variants together, before exclusions. */
    MAX_NAMES_SIZE = 64 << 20,
    MAX_ARGUMENTS_SIZE = 256 << 20,
};

static size_t choice_of(const struct axis *axis, size_t number)
{
    return number / axis->stride % axis->choices.count;
}

static const char *name_of(struct arena *arena, const struct shader *shader, size_t number)
{
    struct buf name = {0};
    for (size_t i = 0; i < shader->name.count && name.size <= MAX_NAME_SIZE; i++) {
        const struct name_part *part = &shader->name.items[i];
        buf_append(&name, part->text);
        if (part->axis != NULL)
            buf_puts(&name, part->axis->choices.items[choice_of(part->axis, number)].label);
    }
    return arena_take(arena, &name).data;
}

/* Returns what is wrong with it, or null. */
static const char *check_name(const char *name)
{
    if (name[0] == '\0' || name[strlen(name) - 1] == '/')
        return "has no file name";
    if (strlen(name) > MAX_NAME_SIZE)
        return "is longer than the limit of 250 bytes";
    for (const char *at = name; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at) || *at == '\\')
            return "has a control character or a backslash";
    }
    for (struct slice rest = slice_of(name), part; slice_split(&rest, '/', &part);) {
        if (name[0] == '/' || slice_equal(part, SLICE("..")))
            return "leaves the output folder";
        if (part.size == 0 || part.data[0] == '.')
            return "has a part that is empty, or that starts with a dot";
    }
    return NULL;
}

static const char *expand_shader(struct variants *variants, struct arena *arena,
                                 const struct shader *shader, const bool *is_excluded,
                                 struct table *owners)
{
    for (size_t number = 0; number < shader->combination_count; number++) {
        if (is_excluded[number])
            continue;
        const char *name = name_of(arena, shader, number);
        const struct shader *owner = table_get(owners, slice_of(name));
        if (check_name(name) != NULL)
            return arena_printf(arena, "the name '%.*s' %s", MAX_NAME_SIZE, name, check_name(name));
        if (owner == shader)
            return arena_printf(arena,
                                "two variants have the name '%s'; put each axis in 'name' as "
                                "{AXIS}, and each value in its axis once",
                                name);
        if (owner != NULL)
            return arena_printf(arena,
                                "two variants have the name '%s'; the other is from line %zu", name,
                                owner->line);
        table_put(owners, slice_of(name), mem_unconst(shader));
        VEC_PUSH(arena, variants, (struct variant){name, shader, number});
    }
    return NULL;
}

/* The work that a manifest asks for, which is known before any of it is done. */
struct cost {
    uint64_t names_size;
    uint64_t arguments_size;
    uint64_t exclusion_matches;
};

/* Returns the limit that the shader takes the manifest past, or null. */
static const char *add_cost(struct cost *cost, const struct manifest *manifest,
                            const struct shader *shader)
{
    uint64_t name_size = 0;
    for (size_t i = 0; i < shader->name.count; i++) {
        const struct name_part *part = &shader->name.items[i];
        const size_t label_size = part->axis != NULL ? part->axis->mean_label_size : 0;
        name_size += MAX_OF(part->text.size + label_size, 1);
    }
    uint64_t arguments_size =
        manifest->attributes.size + shader->attributes.size + strlen(shader->source);
    for (size_t i = 0; i < shader->axes.count; i++)
        arguments_size += MAX_OF(shader->axes.items[i].mean_attributes_size, 4);
    cost->names_size += name_size * shader->combination_count;
    cost->arguments_size += arguments_size * shader->combination_count;
    cost->exclusion_matches += exclusions_count_matches(shader);
    if (cost->names_size > MAX_NAMES_SIZE)
        return "the variants' names add up to more than the limit of 64 MiB";
    if (cost->arguments_size > MAX_ARGUMENTS_SIZE)
        return "the variants' flags and defines add up to more than the limit of 256 MiB";
    if (cost->exclusion_matches > EXCLUSIONS_MAX_MATCHES)
        return "the exclusions match more than the limit of 100,000,000 times; most of them "
               "overlap";
    return NULL;
}

const char *variants_expand(struct variants *variants, struct arena *arena,
                            const struct manifest *manifest)
{
    struct cost cost = {0};
    struct table owners = {0};
    const struct shader *shader = NULL;
    const char *problem = NULL;
    for (size_t i = 0; i < manifest->shaders.count && problem == NULL; i++) {
        shader = &manifest->shaders.items[i];
        problem = add_cost(&cost, manifest, shader);
    }
    for (size_t i = 0; i < manifest->shaders.count && problem == NULL; i++) {
        shader = &manifest->shaders.items[i];
        bool *is_excluded = exclusions_mark(shader);
        problem = expand_shader(variants, arena, shader, is_excluded, &owners);
        free(is_excluded);
    }
    table_close(&owners);
    return problem != NULL
               ? arena_printf(arena, "%s:%zu: %s", manifest->path, shader->line, problem)
               : NULL;
}

/* `ends` gives, for a macro's name, the end of the defines that a later null has removed. */
static void drop_undefined(struct strings *defines, const struct table *ends)
{
    size_t kept = 0;
    for (size_t i = 0; i < defines->count; i++) {
        const char *define = defines->items[i];
        const size_t *end = table_get(ends, (struct slice){define, strcspn(define, "=")});
        if (end == NULL || i >= *end)
            defines->items[kept++] = define;
    }
    defines->count = kept;
}

static void add_attributes(struct attributes *sum, struct arena *arena,
                           const struct attributes *attributes, struct table *undefined)
{
    for (size_t i = 0; i < attributes->undefines.count; i++) {
        size_t *end = ARENA_NEW(arena, size_t, 1);
        *end = sum->flags.defines.count;
        table_put(undefined, slice_of(attributes->undefines.items[i]), end);
    }
    glslc_flags_extend(&sum->flags, arena, &attributes->flags);
    for (size_t i = 0; i < attributes->requires.count; i++)
        VEC_PUSH(arena, &sum->requires, attributes->requires.items[i]);
}

struct attributes variant_attributes(const struct variant *variant, struct arena *arena,
                                     const struct manifest *manifest)
{
    struct attributes sum = {0};
    struct table undefined = {0};
    add_attributes(&sum, arena, &manifest->attributes, &undefined);
    add_attributes(&sum, arena, &variant->shader->attributes, &undefined);
    for (size_t i = 0; i < variant->shader->axes.count; i++) {
        const struct axis *axis = &variant->shader->axes.items[i];
        add_attributes(&sum, arena,
                       &axis->choices.items[choice_of(axis, variant->number)].attributes,
                       &undefined);
    }
    drop_undefined(&sum.flags.defines, &undefined);
    table_close(&undefined);
    return sum;
}

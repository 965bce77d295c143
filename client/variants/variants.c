#include "client/variants/variants.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { MAX_NAME_SIZE = NAME_MAX - sizeof ".spv" };

static size_t choice_of(const struct axis *axis, size_t number)
{
    return number / axis->stride % axis->choices.count;
}

static bool meets(const struct shader *shader, const struct condition *condition, size_t number)
{
    const size_t choice = choice_of(&shader->axes.items[condition->axis], number);
    for (size_t i = 0; i < condition->choices.count; i++) {
        if (condition->choices.items[i] == choice)
            return true;
    }
    return false;
}

static bool is_excluded(const struct shader *shader, size_t number)
{
    for (size_t i = 0; i < shader->exclusions.count; i++) {
        const struct exclusion *exclusion = &shader->exclusions.items[i];
        size_t met = 0;
        while (met < exclusion->count && meets(shader, &exclusion->items[met], number))
            met++;
        if (met == exclusion->count)
            return true;
    }
    return false;
}

static const char *name_of(struct arena *arena, const struct shader *shader, size_t number)
{
    struct buf name = {0};
    for (size_t i = 0; i < shader->name.count; i++) {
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
                                 const struct shader *shader, struct table *owners)
{
    for (size_t number = 0; number < shader->combination_count; number++) {
        if (is_excluded(shader, number))
            continue;
        const char *name = name_of(arena, shader, number);
        const struct shader *owner = table_get(owners, slice_of(name));
        if (check_name(name) != NULL)
            return arena_printf(arena, "the name '%s' %s", name, check_name(name));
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

const char *variants_expand(struct variants *variants, struct arena *arena,
                            const struct manifest *manifest)
{
    struct table owners = {0};
    const char *error = NULL;
    for (size_t i = 0; i < manifest->shaders.count && error == NULL; i++) {
        const struct shader *shader = &manifest->shaders.items[i];
        const char *problem = expand_shader(variants, arena, shader, &owners);
        if (problem != NULL)
            error = arena_printf(arena, "%s:%zu: %s", manifest->path, shader->line, problem);
    }
    table_close(&owners);
    return error;
}

static void undefine(struct strings *defines, const char *name)
{
    size_t kept = 0;
    for (size_t i = 0; i < defines->count; i++) {
        const char *rest = text_after(defines->items[i], name);
        if (rest == NULL || (rest[0] != '\0' && rest[0] != '='))
            defines->items[kept++] = defines->items[i];
    }
    defines->count = kept;
}

static void add_layer(struct layer *sum, struct arena *arena, const struct layer *layer)
{
    for (size_t i = 0; i < layer->undefines.count; i++)
        undefine(&sum->flags.defines, layer->undefines.items[i]);
    glslc_flags_extend(&sum->flags, arena, &layer->flags);
    for (size_t i = 0; i < layer->requires.count; i++)
        VEC_PUSH(arena, &sum->requires, layer->requires.items[i]);
}

struct layer variant_layer(const struct variant *variant, struct arena *arena,
                           const struct manifest *manifest)
{
    struct layer sum = {0};
    add_layer(&sum, arena, &manifest->layer);
    add_layer(&sum, arena, &variant->shader->layer);
    for (size_t i = 0; i < variant->shader->axes.count; i++) {
        const struct axis *axis = &variant->shader->axes.items[i];
        add_layer(&sum, arena, &axis->choices.items[choice_of(axis, variant->number)].layer);
    }
    return sum;
}

#include "client/sets/manifest/cost.h"

#include "client/sets/manifest/patterns.h"
#include "client/sets/manifest/template.h"
#include "proto/base/mem.h"
#include "proto/base/path.h"

#include <string.h>

enum {
    /* These limits apply to all variants together, before exclusions. */
    MAX_NAMES_SIZE = 64 << 20,
    MAX_ARGUMENTS_SIZE = 256 << 20,
    MAX_EXCLUSION_MATCHES = 100000000,
    /*
     * The minimum bytes that an axis, and a rule, add to a variant's cost, even if they are empty.
     */
    AXIS_SIZE = 4,
    RULE_SIZE = 48,
    MATCHES_PER_SOURCE_TEST = 20, /* testing one path takes as long as this many matches */
};

/*
 * The estimated cost of all variants: bytes of names, bytes of arguments, and how often exclusions
 * match. The members are doubles, so that no multiplication can overflow.
 */
struct cost {
    double names_size;
    double arguments_size;
    double exclusion_matches;
};

static double attributes_size(const struct attributes *attributes, double label_size)
{
    return (double)attributes->size + (double)attributes->brace_count * label_size;
}

/* Returns the mean length of a label for each axis, and sets `longest` to the greatest mean. */
static double *label_sizes(const struct shader *shader, struct arena *arena, double *longest)
{
    double *sizes = ARENA_NEW(arena, double, shader->axes.count);
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct axis *axis = &shader->axes.items[i];
        for (size_t j = 0; j < axis->choices.count; j++)
            sizes[i] += (double)strlen(axis->choices.items[j].label) / (double)axis->choices.count;
        *longest = MAX_OF(*longest, sizes[i]);
    }
    return sizes;
}

/* Returns the mean length of the expanded template. Each {...} counts as at least 1 byte. */
static double template_size(const char *text, const struct shader *shader, const double *labels,
                            double other_size)
{
    double size = 0;
    struct slice before;
    for (struct slice name; template_next(&text, &before, &name);) {
        const struct axis *axis = shader_find_axis(shader, name);
        size += (double)before.size +
                MAX_OF(axis != NULL ? labels[axis - shader->axes.items] : other_size, 1);
    }
    return size + (double)before.size;
}

static void add_shader(struct cost *cost, const struct shader *shader,
                       const struct attributes *shared, struct arena *scratch)
{
    double label_size = 0;
    const double *labels = label_sizes(shader, scratch, &label_size);
    const double files = (double)shader->files.count;
    const double variants = files * (double)shader->combination_count;
    double name = 0;
    double file_name = 0;
    double arguments =
        attributes_size(shared, label_size) + attributes_size(&shader->attributes, label_size);
    for (size_t i = 0; i < shader->files.count; i++) {
        const struct source_file *file = &shader->files.items[i];
        arguments += template_size(file->path, shader, labels, label_size) / files;
        file_name += (double)strlen(path_name(file->path)) / files;
    }
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct axis *axis = &shader->axes.items[i];
        for (size_t j = 0; j < axis->choices.count; j++)
            arguments +=
                MAX_OF(attributes_size(&axis->choices.items[j].attributes, label_size), AXIS_SIZE) /
                (double)axis->choices.count;
        name += 1 + labels[i];
    }
    cost->names_size +=
        variants * (shader->name != NULL ? template_size(shader->name->text.data, shader, labels,
                                                         MAX_OF(file_name, label_size))
                                         : file_name + name);
    cost->arguments_size += variants * arguments;
    for (size_t i = 0; i < shader->rules.count; i++) {
        const struct rule *rule = &shader->rules.items[i];
        cost->arguments_size += files * (double)pattern_count_matches(&rule->pattern, shader) *
                                (RULE_SIZE + attributes_size(&rule->attributes, label_size));
    }
    for (size_t i = 0; i < shader->exclusions.count; i++) {
        const struct pattern *pattern = &shader->exclusions.items[i].pattern;
        /* An exclusion that names sources is tried for each file. */
        cost->exclusion_matches +=
            (double)pattern_count_matches(pattern, shader) *
            (1 + files * (double)pattern->sources.count * MATCHES_PER_SOURCE_TEST);
    }
}

static const char *passed_limit(const struct cost *cost)
{
    if (cost->names_size > MAX_NAMES_SIZE)
        return "the variants' names add up to more than the limit of 64 MiB";
    if (cost->arguments_size > MAX_ARGUMENTS_SIZE)
        return "the variants' flags and defines add up to more than the limit of 256 MiB";
    if (cost->exclusion_matches > MAX_EXCLUSION_MATCHES)
        return "the exclusions overlap, and match more than the limit of 100,000,000 times";
    return NULL;
}

const char *cost_check(const struct manifest *manifest, struct arena *arena)
{
    struct attributes shared = {0};
    for (size_t i = 0; i < manifest->shared.count; i++) {
        shared.size += MAX_OF(manifest->shared.items[i].attributes.size, AXIS_SIZE);
        shared.brace_count += manifest->shared.items[i].attributes.brace_count;
    }
    struct cost cost = {0};
    for (size_t i = 0; i < manifest->shaders.count; i++) {
        struct arena scratch = {0};
        add_shader(&cost, &manifest->shaders.items[i], &shared, &scratch);
        arena_close(&scratch);
        if (passed_limit(&cost) != NULL)
            return place_describe(&manifest->shaders.items[i].place, arena, passed_limit(&cost));
    }
    return NULL;
}

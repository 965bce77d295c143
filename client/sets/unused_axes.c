#include "client/sets/unused_axes.h"

#include "client/sets/manifest/template.h"
#include "proto/base/mem.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/*
 * The result of comparing variants that differ only on one axis. When results are combined, the
 * higher value wins.
 */
enum evidence { NO_PAIR, SAME_MODULES, DIFFERENT_MODULES };

/*
 * The analysis of one axis. A variant's context is its source file and its choices on other axes.
 */
struct study {
    struct arena arena;
    const struct shader *shader;
    const struct axis *axis;
    VEC(const struct axis *) others; /* the other axes that have more than one choice */
    enum evidence overall;
    enum evidence **by_condition; /* the evidence for each choice of each axis in `others` */
    uint64_t *fingerprints;       /* for each choice, the sum of the hashes of (context, module) */
};

static size_t choice_of(const struct axis *axis, const struct variant *variant)
{
    return (size_t)(axis_choice(axis, variant->number) - axis->choices.items);
}

static void study_init(struct study *study, const struct shader *shader, const struct axis *axis)
{
    *study = (struct study){.shader = shader, .axis = axis};
    struct arena *arena = &study->arena;
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct axis *other = &shader->axes.items[i];
        if (other != axis && other->choices.count > 1)
            VEC_PUSH(arena, &study->others, other);
    }
    study->by_condition = ARENA_NEW(arena, enum evidence *, study->others.count);
    for (size_t i = 0; i < study->others.count; i++)
        study->by_condition[i] =
            ARENA_NEW(arena, enum evidence, study->others.items[i]->choices.count);
    study->fingerprints = ARENA_NEW(arena, uint64_t, axis->choices.count);
}

static void add_evidence(struct study *study, const struct variant *variant, enum evidence evidence)
{
    study->overall = MAX_OF(study->overall, evidence);
    for (size_t i = 0; i < study->others.count; i++) {
        enum evidence *known = &study->by_condition[i][choice_of(study->others.items[i], variant)];
        *known = MAX_OF(*known, evidence);
    }
}

static uint64_t fingerprint_of(const size_t context[static 2], struct hash module)
{
    const struct {
        size_t context[2];
        struct hash module;
    } both = {{context[0], context[1]}, module};
    const struct hash hash = hash_of(SLICE_OVER(both));
    uint64_t fingerprint = 0;
    memcpy(&fingerprint, hash.bytes, sizeof fingerprint);
    return fingerprint;
}

static void compare_variants(struct study *study, const struct shader_results *built)
{
    struct table firsts = {0}; /* the first result in each context */
    for (size_t i = 0; i < built->count; i++) {
        const struct variant *variant = &built->variants[i];
        const struct variant_result *result = &built->results[i];
        if (result->outcome == VARIANT_NOT_TRIED)
            continue;
        const size_t choice = choice_of(study->axis, variant);
        const size_t context[] = {(size_t)(variant->file - variant->shader->files.items),
                                  variant->number - choice * study->axis->stride};
        study->fingerprints[choice] += fingerprint_of(context, result->hash);
        const struct variant_result *first = table_get(&firsts, SLICE_OVER(context));
        if (first == NULL)
            table_put(&firsts, SLICE_OVER(context), mem_unconst(result));
        else
            add_evidence(study, variant,
                         hash_equal(first->hash, result->hash) ? SAME_MODULES : DIFFERENT_MODULES);
    }
    table_close(&firsts);
}

static json_t *add_finding(json_t *report, const char *list, const struct study *study)
{
    json_t *finding = json_push_object(json_object_get(report, list));
    json_put_text(finding, "axis", study->axis->name);
    json_put_text(finding, "source", study->shader->files.items[0].node->text.data);
    json_put_text(finding, "manifest", study->shader->place.path);
    json_put_count(finding, "line", study->shader->place.line);
    return finding;
}

static void add_conditions(json_t *report, struct study *study)
{
    for (size_t i = 0; i < study->others.count; i++) {
        const struct axis *other = study->others.items[i];
        struct strings labels = {0};
        for (size_t j = 0; j < other->choices.count; j++) {
            if (study->by_condition[i][j] == SAME_MODULES)
                VEC_PUSH(&study->arena, &labels, other->choices.items[j].label);
        }
        if (labels.count == 0)
            continue;
        json_t *finding = add_finding(report, "conditional_axes", study);
        json_put_text(finding, "when_axis", other->name);
        json_object_set_new(finding, "when_values", json_from_strings(&labels));
    }
}

/*
 * Reports values of the axis that are interchangeable: they were built in the same contexts, and
 * gave the same module in each.
 */
static void add_equal_values(json_t *report, struct study *study)
{
    struct table by_fingerprint = {0};
    VEC(struct strings *) groups = {0};
    for (size_t i = 0; i < study->axis->choices.count; i++) {
        if (study->fingerprints[i] == 0) /* no variant with this value was built */
            continue;
        struct strings *labels = table_get(&by_fingerprint, SLICE_OVER(study->fingerprints[i]));
        if (labels == NULL) {
            labels = ARENA_NEW(&study->arena, struct strings, 1);
            table_put(&by_fingerprint, SLICE_OVER(study->fingerprints[i]), labels);
            VEC_PUSH(&study->arena, &groups, labels);
        }
        VEC_PUSH(&study->arena, labels, study->axis->choices.items[i].label);
    }
    table_close(&by_fingerprint);
    for (size_t i = 0; i < groups.count; i++) {
        if (groups.items[i]->count > 1)
            json_object_set_new(add_finding(report, "equal_values", study), "values",
                                json_from_strings(groups.items[i]));
    }
}

void unused_axes_init(json_t *report)
{
    json_put_array(report, "unused_axes");
    json_put_array(report, "conditional_axes");
    json_put_array(report, "equal_values");
}

void unused_axes_add(json_t *report, const struct shader_results *built)
{
    const struct shader *shader = built->variants[0].shader;
    for (size_t i = 0; i < shader->axes.count; i++) {
        if (shader->axes.items[i].choices.count == 1)
            continue;
        struct study study;
        study_init(&study, shader, &shader->axes.items[i]);
        compare_variants(&study, built);
        if (study.overall == SAME_MODULES) {
            add_finding(report, "unused_axes", &study);
        } else {
            add_conditions(report, &study);
            add_equal_values(report, &study);
        }
        arena_close(&study.arena);
    }
}

/* Prints "AXIS=a or AXIS=b", with `joint` between the values. */
static void print_values(const char *axis, const json_t *values, const char *joint)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        printf("%s%s=%s", i > 0 ? joint : "", axis, json_string_value(json_array_get(values, i)));
}

static void print_finding(const json_t *finding)
{
    const char *axis = json_get_text(finding, "axis");
    const char *source = json_get_text(finding, "source");
    const json_t *values = json_object_get(finding, "values");
    const json_t *when_values = json_object_get(finding, "when_values");
    printf("%s:%" PRIu64 ": ", json_get_text(finding, "manifest"), json_get_count(finding, "line"));
    if (values != NULL) {
        print_values(axis, values, " and ");
        printf(" give the same modules of %s\n", source);
    } else if (when_values != NULL) {
        printf("the axis '%s' makes no difference when ", axis);
        print_values(json_get_text(finding, "when_axis"), when_values, " or ");
        printf(", in the modules of %s\n", source);
    } else {
        printf("the axis '%s' makes no difference to the modules of %s\n", axis, source);
    }
}

void unused_axes_print(const json_t *report)
{
    static const char *const lists[] = {"unused_axes", "conditional_axes", "equal_values"};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *findings = json_object_get(report, lists[i]);
        for (size_t j = 0; j < json_array_size(findings); j++, count++)
            print_finding(json_array_get(findings, j));
    }
    if (count == 0)
        puts("No axis is unused.");
}

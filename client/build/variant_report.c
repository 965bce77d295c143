#include "client/build/variant_report.h"

#include "client/build/manifest/template.h"
#include "proto/base/units.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The variants of one shader, which lie side by side in the plan. */
struct span {
    const struct variant *variants;
    const struct variant_result *results;
    size_t count;
};

/* True if some variants differ only on this axis, and all that do have the same module. */
static bool makes_no_difference(const struct span *span, const struct axis *axis)
{
    struct table firsts = {0}; /* of struct variant_result, by file and the other choices */
    bool has_pair = false;
    bool has_difference = false;
    for (size_t i = 0; i < span->count && !has_difference; i++) {
        const struct variant *variant = &span->variants[i];
        const struct variant_result *result = &span->results[i];
        const size_t choice = (size_t)(axis_choice(axis, variant->number) - axis->choices.items);
        const size_t key[] = {(size_t)(variant->file - variant->shader->files.items),
                              variant->number - choice * axis->stride};
        const struct variant_result *first = table_get(&firsts, SLICE_OVER(key));
        if (result->outcome == VARIANT_NOT_TRIED)
            continue;
        if (first == NULL)
            table_put(&firsts, SLICE_OVER(key), mem_unconst(result));
        has_pair |= first != NULL;
        has_difference = first != NULL && !hash_equal(first->hash, result->hash);
    }
    table_close(&firsts);
    return has_pair && !has_difference;
}

static void add_unused_axes(json_t *list, const struct span *span)
{
    const struct shader *shader = span->variants[0].shader;
    for (size_t i = 0; i < shader->axes.count; i++) {
        const struct axis *axis = &shader->axes.items[i];
        if (axis->choices.count == 1 || !makes_no_difference(span, axis))
            continue;
        json_t *entry = json_push_object(list);
        json_put_text(entry, "axis", axis->name);
        json_put_text(entry, "source", shader->files.items[0].node->text.data);
        json_put_text(entry, "manifest", shader->place.path);
        json_put_count(entry, "line", shader->place.line);
    }
}

static void add_choices(json_t *entry, const struct variant *variant)
{
    json_put_text(entry, "id", variant->id);
    json_t *axes = json_put_object(entry, "axes");
    for (size_t i = 0; i < variant->shader->axes.count; i++) {
        const struct axis *axis = &variant->shader->axes.items[i];
        json_put_text(axes, axis->name, axis_choice(axis, variant->number)->label);
    }
}

static size_t count_distinct_modules(const struct variant_result *results, size_t count)
{
    struct table hashes = {0};
    for (size_t i = 0; i < count; i++) {
        if (results[i].outcome == VARIANT_CACHED || results[i].outcome == VARIANT_COMPILED)
            table_add(&hashes, SLICE_OVER(results[i].hash));
    }
    const size_t distinct = hashes.count;
    table_close(&hashes);
    return distinct;
}

void variant_report_add(json_t *report, const struct plan *plan,
                        const struct variant_result *results, bool was_committed)
{
    static const char *const outcomes[] = {
        [VARIANT_NOT_TRIED] = "not_tried",
        [VARIANT_FAILED] = "failed",
        [VARIANT_CACHED] = "cached",
        [VARIANT_COMPILED] = "compiled",
    };
    const struct variant *variants = plan->variants.items;
    json_t *list = json_put_array(report, "variants");
    for (size_t i = 0; i < plan->selected.count; i++) {
        const size_t index = plan->selected.items[i];
        json_t *entry = json_push_object(list);
        json_put_text(entry, "name", variants[index].name);
        json_put_text(entry, "source", variants[index].source);
        add_choices(entry, &variants[index]);
        json_put_text(entry, "outcome", outcomes[results[index].outcome]);
        json_put_real(entry, "milliseconds", (double)results[index].elapsed_us / 1000);
        json_put_real(entry, "compile_milliseconds", (double)results[index].compile_us / 1000);
        json_put_count(entry, "size", results[index].size);
        json_put_flag(entry, "changed", was_committed && results[index].has_changed);
        if (results[index].interface != NULL)
            json_object_update_new(entry, results[index].interface);
    }
    json_put_count(report, "distinct_modules",
                   count_distinct_modules(results, plan->variants.count));
    json_t *axes = json_put_array(report, "unused_axes");
    for (size_t start = 0, end = 0; was_committed && start < plan->variants.count; start = end) {
        while (end < plan->variants.count && variants[end].shader == variants[start].shader)
            end++;
        add_unused_axes(axes, &(struct span){variants + start, results + start, end - start});
    }
}

struct timing {
    const char *name;
    double milliseconds;
    size_t index; /* settles a tie, since not every qsort() is stable */
};

static int compare_slower_first(const void *a, const void *b)
{
    const struct timing *left = a;
    const struct timing *right = b;
    if (left->milliseconds != right->milliseconds)
        return left->milliseconds < right->milliseconds ? 1 : -1;
    return (left->index > right->index) - (left->index < right->index);
}

void variant_report_print_slowest(const json_t *report, struct arena *arena, size_t count)
{
    const json_t *variants = json_object_get(report, "variants");
    const size_t total = json_array_size(variants);
    if (count == 0 || total == 0)
        return;
    struct timing *timings = ARENA_NEW(arena, struct timing, total);
    for (size_t i = 0; i < total; i++) {
        const json_t *variant = json_array_get(variants, i);
        timings[i] = (struct timing){json_get_text(variant, "name"),
                                     json_get_real(variant, "compile_milliseconds"), i};
    }
    qsort(timings, total, sizeof *timings, compare_slower_first);
    puts("Slowest to compile:");
    for (size_t i = 0; i < MIN_OF(count, total); i++)
        printf("  %8s  %s\n", units_duration(arena, (uint64_t)timings[i].milliseconds),
               timings[i].name);
}

void variant_report_print_unused_axes(const json_t *report)
{
    const json_t *axes = json_object_get(report, "unused_axes");
    if (json_array_size(axes) == 0)
        puts("No axis is unused.");
    for (size_t i = 0; i < json_array_size(axes); i++) {
        const json_t *entry = json_array_get(axes, i);
        printf("%s:%" PRIu64 ": the axis '%s' makes no difference to the modules of %s\n",
               json_get_text(entry, "manifest"), json_get_count(entry, "line"),
               json_get_text(entry, "axis"), json_get_text(entry, "source"));
    }
}

#include "client/sets/variant_report.h"

#include "client/sets/manifest/template.h"
#include "client/sets/unused_axes.h"
#include "proto/base/units.h"

#include <stdio.h>
#include <stdlib.h>

static void add_choices(json_t *entry, const struct variant *variant)
{
    json_put_text(entry, "id", variant->id);
    json_t *axes = json_put_object(entry, "axes");
    for (size_t i = 0; i < variant->shader->axes.count; i++) {
        const struct axis *axis = &variant->shader->axes.items[i];
        json_put_text(axes, axis->name, axis_choice(axis, variant->number)->label);
    }
}

/*
 * Sets each variant's compile time, without the compiler's start-up. If a variant's start-up time
 * is not known, the longest start-up among the shader's variants is subtracted instead, but the
 * result does not go below the shortest compile time among the variants whose start-up is known.
 */
static void find_compile_times(const struct shader_results *built, uint64_t *times_us)
{
    uint64_t start_up_us = 0;
    uint64_t shortest_us = UINT64_MAX;
    for (size_t i = 0; i < built->count; i++) {
        const struct variant_result *result = &built->results[i];
        times_us[i] = result->plain_us - result->start_up_us;
        start_up_us = MAX_OF(start_up_us, result->start_up_us);
        if (result->start_up_us > 0)
            shortest_us = MIN_OF(shortest_us, times_us[i]);
    }
    for (size_t i = 0; i < built->count; i++) {
        if (built->results[i].start_up_us == 0 && times_us[i] > shortest_us)
            times_us[i] -= MIN_OF(start_up_us, times_us[i] - shortest_us);
    }
}

/* Returns the results of the shader whose first variant is at `start` in the plan. */
static struct shader_results results_from(const struct plan *plan,
                                          const struct variant_result *results, size_t start)
{
    struct shader_results built = {plan->variants.items + start, results + start, 1};
    while (start + built.count < plan->variants.count &&
           built.variants[built.count].shader == built.variants[0].shader)
        built.count++;
    return built;
}

/*
 * Equivalent variants have the same essence hash. Returns a table from each essence to the variant
 * that the others are reported to share a result with: the first that was not deduplicated, or the
 * first of all if every one was.
 */
static struct table find_originals(const struct plan *plan, const struct variant_result *results)
{
    struct table originals = {0};
    for (size_t i = 0; i < plan->variants.count; i++) {
        const struct slice essence = SLICE_OVER(results[i].essence);
        const struct variant *first = table_get(&originals, essence);
        if (first == NULL ||
            (results[first - plan->variants.items].is_deduplicated && !results[i].is_deduplicated))
            table_put(&originals, essence, &plan->variants.items[i]);
    }
    return originals;
}

static void add_sharing(json_t *entry, const struct table *originals, const struct variant *variant,
                        const struct variant_result *result)
{
    const struct variant *original = table_get(originals, SLICE_OVER(result->essence));
    json_put_flag(entry, "deduplicated", result->is_deduplicated);
    json_put_text(entry, "shares_with",
                  result->is_deduplicated && original != variant ? original->name : NULL);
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
    struct arena arena = {0};
    uint64_t *times_us = ARENA_NEW(&arena, uint64_t, plan->variants.count);
    unused_axes_init(report);
    for (size_t start = 0; start < plan->variants.count;) {
        const struct shader_results built = results_from(plan, results, start);
        find_compile_times(&built, times_us + start);
        if (was_committed)
            unused_axes_add(report, &built);
        start += built.count;
    }

    const struct variant *variants = plan->variants.items;
    struct table originals = find_originals(plan, results);
    json_t *list = json_put_array(report, "variants");
    for (size_t i = 0; i < plan->selected.count; i++) {
        const size_t index = plan->selected.items[i];
        json_t *entry = json_push_object(list);
        json_put_text(entry, "name", variants[index].name);
        json_put_text(entry, "source", variants[index].source);
        add_choices(entry, &variants[index]);
        json_put_text(entry, "outcome", outcomes[results[index].outcome]);
        add_sharing(entry, &originals, &variants[index], &results[index]);
        json_put_real(entry, "milliseconds", (double)results[index].elapsed_us / 1000);
        json_put_real(entry, "compile_milliseconds", (double)times_us[index] / 1000);
        json_put_count(entry, "size", results[index].size);
        json_put_flag(entry, "changed", was_committed && results[index].has_changed);
        if (results[index].interface != NULL)
            json_object_update_new(entry, results[index].interface);
    }
    table_close(&originals);
    arena_close(&arena);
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

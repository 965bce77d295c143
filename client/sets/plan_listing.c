#include "client/sets/plan_listing.h"

#include "client/sets/manifest/template.h"
#include "client/sets/plan.h"
#include "client/variant/listing.h"

#include <stdlib.h>

static struct listed_variant list_variant(const struct plan *plan, struct arena *arena,
                                          const struct variant *variant)
{
    struct listed_variant listed = {.name = variant->name, .id = variant->id};
    for (size_t i = 0; i < variant->shader->axes.count; i++) {
        const struct axis *axis = &variant->shader->axes.items[i];
        VEC_PUSH(arena, &listed.axes, axis->name);
        VEC_PUSH(arena, &listed.axes, axis_choice(axis, variant->number)->label);
    }
    struct arena scratch = {0};
    const struct variant_spec spec = plan_variant_spec(plan, &scratch, variant);
    struct buf encoded = {0};
    variant_spec_encode(&encoded, &spec);
    listed.spec = arena_take(arena, &encoded);
    arena_close(&scratch);
    return listed;
}

int plan_listing_print(struct build *build)
{
    struct arena *arena = &build->arena;
    struct plan plan;
    build->sources.strips_bom = true;
    struct listing listing = {.error = plan_make(&plan, build)};
    VEC_PUSH(arena, &listing.inputs, build->options->input);
    strings_extend(arena, &listing.inputs, &plan.manifest.inputs);
    strings_sort_unique(&listing.inputs);
    for (size_t i = 0; i < plan.selected.count && listing.error == NULL; i++)
        VEC_PUSH(arena, &listing.variants,
                 list_variant(&plan, arena, &plan.variants.items[plan.selected.items[i]]));
    struct buf bytes = {0};
    listing_encode(&bytes, &listing);
    const int error = handle_write(handle_stdout(), buf_slice(&bytes));
    buf_close(&bytes);
    return error == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

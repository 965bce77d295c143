#include "client/sets/embed/pipeline_layout.h"

#include "proto/base/mem.h"

#include <stdlib.h>

/* These values are copied from Vulkan's headers, so that shaderd builds without those headers. */
enum { TYPE_SAMPLER = 0, TYPE_COMBINED_IMAGE_SAMPLER = 1, TYPE_SAMPLED_IMAGE = 2 };

static const struct {
    const char *name;
    uint32_t value;
} descriptor_types[] = {
    {"sampler", TYPE_SAMPLER},
    {"combined_image_sampler", TYPE_COMBINED_IMAGE_SAMPLER},
    {"sampled_image", TYPE_SAMPLED_IMAGE},
    {"storage_image", 3},
    {"uniform_texel_buffer", 4},
    {"storage_texel_buffer", 5},
    {"uniform_buffer", 6},
    {"storage_buffer", 7},
    {"input_attachment", 10},
    {"acceleration_structure", 1000150000},
};

static const struct {
    uint32_t execution_model;
    uint32_t stage;
} stages[] = {
    {0, 0x1},       /* vertex */
    {1, 0x2},       /* tessellation control */
    {2, 0x4},       /* tessellation evaluation */
    {3, 0x8},       /* geometry */
    {4, 0x10},      /* fragment */
    {5, 0x20},      /* compute */
    {5267, 0x40},   /* task, of the NV extension */
    {5364, 0x40},   /* task */
    {5268, 0x80},   /* mesh, of the NV extension */
    {5365, 0x80},   /* mesh */
    {5313, 0x100},  /* ray generation */
    {5315, 0x200},  /* any hit */
    {5316, 0x400},  /* closest hit */
    {5317, 0x800},  /* miss */
    {5314, 0x1000}, /* intersection */
    {5318, 0x2000}, /* callable */
};

uint32_t layout_number(const json_t *value)
{
    const json_int_t number = json_is_integer(value) ? json_integer_value(value) : -1;
    return number >= 0 && number < LAYOUT_UNKNOWN ? (uint32_t)number : LAYOUT_UNKNOWN;
}

static uint32_t descriptor_type(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(descriptor_types) && name != NULL; i++) {
        if (text_equal(name, descriptor_types[i].name))
            return descriptor_types[i].value;
    }
    return LAYOUT_UNKNOWN;
}

static int compare_bindings(const void *a, const void *b)
{
    const struct layout_binding *left = a;
    const struct layout_binding *right = b;
    if (left->set != right->set)
        return left->set < right->set ? -1 : 1;
    if (left->binding != right->binding)
        return left->binding < right->binding ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

/*
 * Merges `other` into `into` if one descriptor can serve both, and returns whether it did. An image
 * and a sampler at one binding, which is common in HLSL, become a combined image sampler.
 */
static bool merge(struct layout_binding *into, const struct layout_binding *other)
{
    const bool are_image_or_sampler =
        into->type <= TYPE_SAMPLED_IMAGE && other->type <= TYPE_SAMPLED_IMAGE;
    if (into->set != other->set || into->binding != other->binding ||
        into->binding == LAYOUT_UNKNOWN || (into->type != other->type && !are_image_or_sampler))
        return false;
    if (into->type != other->type)
        into->type = TYPE_COMBINED_IMAGE_SAMPLER;
    into->count = into->count == 0 || other->count == 0 ? 0 : MAX_OF(into->count, other->count);
    return true;
}

struct layout_bindings layout_bindings_of(struct arena *arena, const json_t *report)
{
    const json_t *rows = json_object_get(report, "descriptors");
    const size_t count = json_array_size(rows);
    struct layout_binding *all = ARENA_NEW(arena, struct layout_binding, count + 1);
    for (size_t i = 0; i < count; i++) {
        const json_t *row = json_array_get(rows, i);
        all[i] = (struct layout_binding){
            .name = json_get_text(row, "name"),
            .set = layout_number(json_object_get(row, "set")),
            .binding = layout_number(json_object_get(row, "binding")),
            .type = descriptor_type(json_get_text(row, "type")),
            .count = layout_number(json_object_get(row, "count")),
            .order = i,
        };
    }
    qsort(all, count, sizeof *all, compare_bindings);
    struct layout_bindings merged = {0};
    for (size_t i = 0; i < count; i++) {
        if (merged.count == 0 || !merge(&merged.items[merged.count - 1], &all[i]))
            VEC_PUSH(arena, &merged, all[i]);
    }
    return merged;
}

/*
 * Vulkan requires a range's offset and size to be multiples of 4, so the range is rounded outward.
 */
struct layout_range layout_range_of(const json_t *block)
{
    const json_t *members = json_object_get(block, "members");
    const uint32_t end = layout_number(json_object_get(block, "size"));
    uint32_t start = end;
    for (size_t i = 0; i < json_array_size(members); i++) {
        const uint32_t offset =
            layout_number(json_object_get(json_array_get(members, i), "offset"));
        start = offset == LAYOUT_UNKNOWN ? 0 : MIN_OF(start, offset);
    }
    start -= start % 4;
    return (struct layout_range){start, end > LAYOUT_UNKNOWN - 4 ? LAYOUT_UNKNOWN
                                                                 : (end + 3) / 4 * 4 - start};
}

uint32_t layout_stage_of(const json_t *entry_point)
{
    const uint32_t model = layout_number(json_object_get(entry_point, "execution_model"));
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (stages[i].execution_model == model)
            return stages[i].stage;
    }
    return 0;
}

#include "client/sets/embed/grids.h"

#include "client/sets/manifest/template.h"
#include "proto/base/mem.h"

#include <stdlib.h>
#include <string.h>

/*
 * If a shared grid would have more slots than this for each combination of choices that its shaders
 * really have, then each of those shaders gets its own grid.
 */
enum { MAX_SLOTS_PER_COMBINATION = 16 };

/* A grid that is being built, with the data needed only for building it. */
struct group {
    struct grid grid;
    struct slice key;
    size_t number;            /* counts the groups in the order of their creation */
    size_t combination_count; /* of all its shaders together */
};

struct gathering {
    struct arena *arena;
    const struct grid_entry *entries;
    size_t count;
    struct table sparse_keys; /* the keys of groups whose shared grid would be too sparse */
    struct table by_key;      /* of struct group */
    struct table members;     /* the pairs of a group and a shader that have been seen */
    struct group **group_of;  /* by entry */
    struct grids grids;
};

static void put_key(struct buf *key, const struct gathering *gathering,
                    const struct grid_entry *entry)
{
    const struct shader *shader = entry->variant->shader;
    buf_printf(key, "%s%c", entry->id, '\0');
    for (size_t i = 0; i < shader->axes.count; i++)
        buf_printf(key, "%s%c", shader->sorted_axes[i]->name, '\0');
    if (table_get(&gathering->sparse_keys, buf_slice(key)) != NULL)
        buf_printf(key, "%p", (const void *)shader);
}

static struct group *find_group(struct gathering *gathering, const struct grid_entry *entry)
{
    const struct shader *shader = entry->variant->shader;
    struct buf key = {0};
    put_key(&key, gathering, entry);
    struct group *group = table_get(&gathering->by_key, buf_slice(&key));
    if (group == NULL) {
        group = ARENA_NEW(gathering->arena, struct group, 1);
        group->key = arena_copy(gathering->arena, buf_slice(&key));
        group->number = gathering->grids.count;
        group->grid.id = entry->id;
        group->grid.axis_count = shader->axes.count;
        group->grid.axes = ARENA_NEW(gathering->arena, struct grid_axis, shader->axes.count);
        for (size_t i = 0; i < shader->axes.count; i++)
            group->grid.axes[i].name = shader->axes.items[i].name;
        table_put(&gathering->by_key, group->key, group);
        VEC_PUSH(gathering->arena, &gathering->grids, &group->grid);
    }
    buf_close(&key);
    return group;
}

/* Returns whether the variant's id depends on `axis`, through a source path that has that axis. */
static bool id_depends_on(const struct variant *variant, const struct axis *axis)
{
    const struct node *id = variant->shader->id;
    if (!variant->file->has_axes || (id != NULL && strchr(id->text.data, '{') == NULL))
        return false;
    const char *rest = variant->file->node->text.data;
    for (struct slice before, field; template_next(&rest, &before, &field);) {
        struct slice name;
        if (slice_split(&field, ':', &name) && slice_equal(name, slice_of(axis->name)))
            return true;
    }
    return false;
}

/*
 * A grid has all of an axis's labels, and not only those that were built, so that code which names
 * a label still compiles where a feature is missing. The exception is an axis that the id depends
 * on: each of its labels gives a different id, and so belongs to a different grid.
 */
static void add_labels(struct gathering *gathering, struct group *group,
                       const struct variant *variant)
{
    const struct shader *shader = variant->shader;
    const uintptr_t member[] = {(uintptr_t)group, (uintptr_t)shader};
    const bool is_new = table_add(&gathering->members, SLICE_OVER(member));
    group->combination_count += is_new ? shader->combination_count : 0;
    for (size_t i = 0; i < group->grid.axis_count; i++) {
        struct strings *labels = &group->grid.axes[i].labels;
        const struct axis *axis = shader_find_axis(shader, slice_of(group->grid.axes[i].name));
        if (id_depends_on(variant, axis)) {
            VEC_PUSH(gathering->arena, labels, axis_choice(axis, variant->number)->label);
            continue;
        }
        for (size_t j = 0; j < axis->choices.count && is_new; j++)
            VEC_PUSH(gathering->arena, labels, axis->choices.items[j].label);
    }
}

/* Sorts the labels and counts the slots. Returns false if the grid would be too sparse. */
static bool measure(struct group *group)
{
    struct grid *grid = &group->grid;
    const uint64_t limit = (uint64_t)group->combination_count * MAX_SLOTS_PER_COMBINATION;
    uint64_t count = 1;
    for (size_t i = 0; i < grid->axis_count && count <= limit; i++) {
        strings_sort_unique(&grid->axes[i].labels);
        count *= grid->axes[i].labels.count;
    }
    grid->slot_count = (size_t)count;
    return count <= limit;
}

/*
 * Groups the entries into grids. Returns false if a grid was too sparse. Its key is then in
 * `sparse_keys`, and a second call splits that grid.
 */
static bool gather(struct gathering *gathering)
{
    gathering->grids.count = 0;
    for (size_t i = 0; i < gathering->count; i++) {
        if (gathering->entries[i].variant == NULL)
            continue;
        gathering->group_of[i] = find_group(gathering, &gathering->entries[i]);
        add_labels(gathering, gathering->group_of[i], gathering->entries[i].variant);
    }
    table_close(&gathering->by_key);
    table_close(&gathering->members);
    const size_t sparse_count = gathering->sparse_keys.count;
    for (size_t i = 0; i < gathering->grids.count; i++) {
        struct group *group = CONTAINER_OF(gathering->grids.items[i], struct group, grid);
        if (!measure(group))
            table_add(&gathering->sparse_keys, group->key);
    }
    return gathering->sparse_keys.count == sparse_count;
}

static int compare_grids(const void *a, const void *b)
{
    const struct group *left = CONTAINER_OF(*(struct grid *const *)a, struct group, grid);
    const struct group *right = CONTAINER_OF(*(struct grid *const *)b, struct group, grid);
    const int order = strcmp(left->grid.id, right->grid.id);
    return order != 0 ? order : (left->number > right->number) - (left->number < right->number);
}

static int compare_label(const void *label, const void *item)
{
    return strcmp(label, *(const char *const *)item);
}

static size_t slot_of(const struct grid *grid, const struct variant *variant)
{
    size_t slot = 0;
    for (size_t i = 0; i < grid->axis_count; i++) {
        const struct strings *labels = &grid->axes[i].labels;
        const struct axis *axis = shader_find_axis(variant->shader, slice_of(grid->axes[i].name));
        const char *const *label = bsearch(axis_choice(axis, variant->number)->label, labels->items,
                                           labels->count, sizeof *labels->items, compare_label);
        slot = slot * labels->count + (size_t)(label - labels->items);
    }
    return grid->first_slot + slot;
}

static void fill_slots(struct gathering *gathering)
{
    struct grids *grids = &gathering->grids;
    const size_t none = gathering->count;
    for (size_t i = 0; i < grids->count; i++) {
        grids->items[i]->first_slot = grids->slot_count;
        grids->slot_count += grids->items[i]->slot_count;
    }
    grids->slots = ARENA_NEW(gathering->arena, size_t, grids->slot_count);
    for (size_t i = 0; i < grids->slot_count; i++)
        grids->slots[i] = none;
    for (size_t i = 0; i < gathering->count; i++) {
        if (gathering->group_of[i] == NULL)
            continue;
        struct grid *grid = &gathering->group_of[i]->grid;
        size_t *slot = &grids->slots[slot_of(grid, gathering->entries[i].variant)];
        grid->is_ambiguous |= *slot != none;
        *slot = *slot == none ? i : none + 1;
    }
}

struct grids grids_make(struct arena *arena, const struct grid_entry *entries, size_t count)
{
    struct gathering gathering = {.arena = arena, .entries = entries, .count = count};
    gathering.group_of = ARENA_NEW(arena, struct group *, count);
    if (!gather(&gathering))
        gather(&gathering);
    table_close(&gathering.sparse_keys);
    if (gathering.grids.count > 0)
        qsort(gathering.grids.items, gathering.grids.count, sizeof(struct grid *), compare_grids);
    fill_slots(&gathering);
    return gathering.grids;
}

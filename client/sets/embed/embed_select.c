#include "client/sets/embed/embed_select.h"

enum { SLOTS_PER_LINE = 16 };

static const char select_declaration[] =
    "/*\n"
    " * Finds a variant by its shader's id. `pairs` has each axis's name and then its label, in "
    "any\n"
    " * order, and then a null. Gives null unless exactly one variant fits.\n"
    " */\n"
    "const struct @_shader *@_select(const char *id, const char *const *pairs);\n\n";

static const char typed_start[] = "/* The typed look-ups. Each axis has a type of its own, so a "
                                  "wrong label does not compile. */\n"
                                  "const struct @_shader *shaderd_@_slot(size_t slot);\n"
                                  "#ifdef __cplusplus\n"
                                  "#define ^_CHOICE(type, index) (type{index})\n"
                                  "#else\n"
                                  "#define ^_CHOICE(type, index) ((struct type){index})\n"
                                  "#endif\n"
                                  "#if defined(__GNUC__) || defined(_MSC_VER)\n"
                                  "#define ^_INLINE static __inline\n"
                                  "#else\n"
                                  "#define ^_INLINE static inline\n"
                                  "#endif\n\n";

static const char slot_function[] = "const struct @_shader *shaderd_@_slot(size_t slot)\n"
                                    "{\n"
                                    "    return shaderd_@_at(shaderd_@_slots[slot]);\n"
                                    "}\n";

static const char select_functions[] =
    "/* Gives what the grid's slot for the pairs holds, or ^_COUNT if they do not fit the grid. "
    "*/\n"
    "static size_t shaderd_@_match(const struct shaderd_@_grid *grid, const char *const *pairs)\n"
    "{\n"
    "    size_t i, count = 0, slot = 0;\n"
    "    for (; pairs != NULL && pairs[count] != NULL; count += 2) {\n"
    "        if (pairs[count + 1] == NULL)\n"
    "            return ^_COUNT;\n"
    "    }\n"
    "    if (count != 2 * grid->axis_count)\n"
    "        return ^_COUNT;\n"
    "    for (i = 0; i < grid->axis_count; i++) {\n"
    "        const struct shaderd_@_axis *axis = &shaderd_@_axes[grid->first_axis + i];\n"
    "        size_t pair = 0, label = axis->label_count;\n"
    "        while (pair < count && shaderd_@_compare(pairs[pair], axis->name) != 0)\n"
    "            pair += 2;\n"
    "        if (pair < count)\n"
    "            label = shaderd_@_search(pairs[pair + 1], &shaderd_@_labels[axis->first_label],\n"
    "                                     axis->label_count, sizeof shaderd_@_labels[0]);\n"
    "        if (label == axis->label_count)\n"
    "            return ^_COUNT;\n"
    "        slot = slot * axis->label_count + label;\n"
    "    }\n"
    "    return shaderd_@_slots[grid->first_slot + slot];\n"
    "}\n\n"
    "const struct @_shader *@_select(const char *id, const char *const *pairs)\n"
    "{\n"
    "    const struct shaderd_@_grid *grid = shaderd_@_grids;\n"
    "    size_t found = ^_COUNT;\n"
    "    grid += shaderd_@_search(id, grid, sizeof shaderd_@_grids / sizeof *grid - 1, sizeof "
    "*grid);\n"
    "    for (; grid->id != NULL && shaderd_@_compare(grid->id, id) == 0; grid++) {\n"
    "        const size_t index = shaderd_@_match(grid, pairs);\n"
    "        if (index != ^_COUNT)\n"
    "            found = found == ^_COUNT ? index : ^_COUNT + 1;\n"
    "    }\n"
    "    return shaderd_@_at(found);\n"
    "}\n";

static void put_axis_type(struct embed_writer *writer, const struct typed_axis *axis)
{
    buf_printf(&writer->text, "struct %s { size_t index; };\n", axis->type);
    for (size_t i = 0; i < axis->constants.count; i++)
        buf_printf(&writer->text, "#define %s %s_CHOICE(%s, %zu)\n", axis->constants.items[i],
                   writer->embed->macro_prefix, axis->type, i);
}

/*
 * If a caller passes an out-of-range choice, the generated function reads the extra slot at the end
 * of the table, which holds no variant.
 */
static void put_typed_function(struct embed_writer *writer, const struct typed_lookup *lookup)
{
    const struct grid *grid = lookup->grid;
    struct buf *text = &writer->text;
    embed_put(writer, "^_INLINE const struct @_shader *");
    buf_printf(text, "%s(", lookup->function);
    for (size_t i = 0; i < grid->axis_count; i++)
        buf_printf(text, "%s\n    struct %s choice%zu", i > 0 ? "," : "", lookup->axes[i].type, i);
    embed_put(writer, ")\n{\n    return shaderd_@_slot(");
    for (size_t i = 0; i < grid->axis_count; i++)
        buf_printf(text, "%schoice%zu.index < %zu", i > 0 ? " && " : "", i,
                   grid->axes[i].labels.count);
    buf_printf(text, "\n        ? %zu", grid->first_slot);
    for (size_t i = 0, stride = grid->slot_count; i < grid->axis_count; i++) {
        stride /= grid->axes[i].labels.count;
        buf_printf(text, " + choice%zu.index * %zu", i, stride);
    }
    buf_printf(text, " : %zu);\n}\n\n", writer->embed->grids.slot_count);
}

void embed_select_put_declarations(struct embed_writer *writer)
{
    const struct embed *embed = writer->embed;
    embed_put(writer, embed->has_select
                          ? select_declaration
                          : "/* There is no @_select(): a variant has its name. */\n\n");
    embed_put(writer, typed_start);
    for (size_t i = 0; i < embed->lookups.count; i++) {
        const struct typed_lookup *lookup = &embed->lookups.items[i];
        if (lookup->why_absent != NULL) {
            buf_printf(&writer->text, "/* There is no %s(): %s. */\n\n", lookup->function,
                       lookup->why_absent);
            continue;
        }
        for (size_t j = 0; j < lookup->grid->axis_count; j++)
            put_axis_type(writer, &lookup->axes[j]);
        put_typed_function(writer, lookup);
    }
}

static void put_slots(struct embed_writer *writer, const struct grids *grids)
{
    embed_put(writer,
              "\n/* Indexes of @_shaders. ^_COUNT is for no variant, and the next number for "
              "several. */\n"
              "static const uint32_t shaderd_@_slots[] = {");
    for (size_t i = 0; i < grids->slot_count; i++)
        buf_printf(&writer->text, "%s%zu,", i % SLOTS_PER_LINE == 0 ? "\n    " : " ",
                   grids->slots[i]);
    embed_put(writer, "\n    ^_COUNT\n};\n\n");
}

static void put_labels(struct embed_writer *writer, const struct grids *grids)
{
    embed_put(writer, "\nstatic const char *const shaderd_@_labels[] = {\n");
    for (size_t i = 0; i < grids->count; i++) {
        for (size_t j = 0; j < grids->items[i]->axis_count; j++) {
            const struct strings *labels = &grids->items[i]->axes[j].labels;
            for (size_t k = 0; k < labels->count; k++) {
                buf_puts(&writer->text, "    ");
                embed_put_string_literal(writer, labels->items[k]);
                buf_puts(&writer->text, ",\n");
            }
        }
    }
    embed_put(writer, "    NULL\n};\n\n");
}

static void put_axes(struct embed_writer *writer, const struct grids *grids)
{
    embed_put(writer, "static const struct shaderd_@_axis {\n"
                      "    const char *name;\n"
                      "    size_t first_label, label_count;\n"
                      "} shaderd_@_axes[] = {\n");
    for (size_t i = 0, first_label = 0; i < grids->count; i++) {
        for (size_t j = 0; j < grids->items[i]->axis_count; j++) {
            const struct grid_axis *axis = &grids->items[i]->axes[j];
            buf_puts(&writer->text, "    {");
            embed_put_string_literal(writer, axis->name);
            buf_printf(&writer->text, ", %zu, %zu},\n", first_label, axis->labels.count);
            first_label += axis->labels.count;
        }
    }
    embed_put(writer, "    {NULL, 0, 0}\n};\n\n");
}

static void put_grids(struct embed_writer *writer, const struct grids *grids)
{
    embed_put(writer, "/* Sorted by id. A grid has a slot for each combination of its labels. */\n"
                      "static const struct shaderd_@_grid {\n"
                      "    const char *id;\n"
                      "    size_t first_axis, axis_count, first_slot;\n"
                      "} shaderd_@_grids[] = {\n");
    for (size_t i = 0, first_axis = 0; i < grids->count; i++) {
        const struct grid *grid = grids->items[i];
        buf_puts(&writer->text, "    {");
        embed_put_string_literal(writer, grid->id);
        buf_printf(&writer->text, ", %zu, %zu, %zu},\n", first_axis, grid->axis_count,
                   grid->first_slot);
        first_axis += grid->axis_count;
    }
    embed_put(writer, "    {NULL, 0, 0, 0}\n};\n\n");
}

void embed_select_put_definitions(struct embed_writer *writer)
{
    const struct grids *grids = &writer->embed->grids;
    put_slots(writer, grids);
    embed_put(writer, slot_function);
    if (!writer->embed->has_select)
        return;
    put_labels(writer, grids);
    put_axes(writer, grids);
    put_grids(writer, grids);
    embed_put(writer, select_functions);
}

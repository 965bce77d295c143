/*
 * Finds the axes in a list of variants.
 *
 * Split each variant's name into a prefix and a suffix. The names with the same prefix form a row
 * of a grid, and those with the same suffix form a column. The grid is a product of two axes if
 * going from one column to another changes the arguments in the same way in every row. The largest
 * product is taken first, and each of its two axes is then searched in the same way.
 */
#pragma once

#include "client/import/choice.h"

/*
 * A list of axes, which stands for every combination of one choice from each. A combination is a
 * variant, whose label concatenates the choices' labels and whose arguments are the union of
 * theirs.
 */
struct product_of_axes {
    VEC_FIELDS(struct import_choices);
};

struct products {
    VEC_FIELDS(struct product_of_axes);
};

/*
 * Splits the variants, whose labels must all differ, into products. Each variant is in exactly one
 * product. The variants that fit no grid form the single axis of the last product. The search takes
 * time in proportion to the number of variants.
 */
struct products products_find(struct arena *arena, const struct import_choices *variants);

/* Finds the axes and values of a manifest that give no new modules, for --unused-axes. */
#pragma once

#include "client/sets/variant_result.h"

/* Adds the empty lists "unused_axes", "conditional_axes" and "equal_values". */
void unused_axes_init(json_t *report);

/* Adds to those lists what the variants of one shader show. */
void unused_axes_add(json_t *report, const struct shader_results *built);

void unused_axes_print(const json_t *report);

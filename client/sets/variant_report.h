/* Reports on each variant of a build, for --json, --slowest and --unused-axes. */
#pragma once

#include "client/sets/variant_result.h"

/*
 * Adds "variants", and the lists of unused_axes.h, to `report`. `results` is indexed like
 * `plan->variants`.
 */
void variant_report_add(json_t *report, const struct plan *plan,
                        const struct variant_result *results, bool was_committed);

void variant_report_print_slowest(const json_t *report, struct arena *arena, size_t count);

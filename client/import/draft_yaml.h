/* Writes a draft as YAML. An axis that several shaders have is written once, under an anchor. */
#pragma once

#include "client/import/draft.h"

/*
 * Appends the draft to `out`. Returns null on success, or else the first text that is not UTF-8,
 * which YAML cannot hold.
 */
const char *draft_yaml_put(struct buf *out, struct arena *arena, const struct draft *draft);

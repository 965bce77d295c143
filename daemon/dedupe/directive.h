/* Parses one preprocessor directive into an item of an outline. */
#pragma once

#include "daemon/dedupe/item.h"
#include "daemon/dedupe/line_reader.h"

/*
 * Sets the item's kind, and the members that are particular to that kind. Returns null, or the
 * reason why the file cannot be deduplicated: some compiler might act on this directive, or
 * complain of it, even in a block that an #if skips.
 */
const char *directive_parse(struct vocabulary *vocabulary, const struct line *line,
                            struct item *item);

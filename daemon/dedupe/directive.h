/* Parses one preprocessor directive into an item of an outline. */
#pragma once

#include "daemon/dedupe/item.h"
#include "daemon/dedupe/line_reader.h"

/*
 * Sets the item's kind, and the members that are particular to that kind. Returns a refusal if the
 * directive could matter to some compiler even within a block that an #if leaves out, or null.
 */
const char *directive_parse(struct vocabulary *vocabulary, const struct line *line,
                            struct item *item);

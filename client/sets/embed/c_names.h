/* Names that generated C must not define, because the languages or their library have them. */
#pragma once

#include "proto/base/table.h"

/* Adds each name that can be listed to `table`, with a phrase such as "a keyword of C or C++". */
void c_names_add_reserved(struct table *table);

/* Returns such a phrase for a name that is reserved by its form, such as `uint8_t`; or null. */
const char *c_name_reserved_by_form(const char *name);

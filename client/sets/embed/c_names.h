/* Names that generated code must not define, because C, C++ or the C library already uses them. */
#pragma once

#include "proto/base/table.h"

/*
 * Adds the fixed list of reserved names to `table`. Each maps to a phrase for error messages, such
 * as "a keyword of C or C++".
 */
void c_names_add_reserved(struct table *table);

/* If `name` fits a reserved pattern, as `uint8_t` does, returns a phrase for errors; else null. */
const char *c_name_reserved_by_form(const char *name);

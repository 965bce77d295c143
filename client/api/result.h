/* A result of the C API. */
#pragma once

#include "client/variant/variant_task.h"
#include "shaderd.h"

/*
 * Makes a result from a finished variant, copying all its data. `note` is an extra message or null.
 */
shaderd_result *result_make(struct variant_task *variant, const char *note);

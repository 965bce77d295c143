/* A result of the C API. */
#pragma once

#include "client/variant/variant_task.h"
#include "shaderd.h"

/* Copies what it needs from a task that is done. `note` is one more message, or null. */
shaderd_result *result_make(struct variant_task *variant, const char *note);

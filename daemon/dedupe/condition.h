/*
 * Evaluates the condition of an #if. The result is TRUTH_MAYBE wherever compilers could disagree:
 * they differ in the width and signedness of integers, in the precedence of ^, and in their
 * predefined macros.
 */
#pragma once

#include "daemon/dedupe/macros.h"

/* Three-valued logic. The values are ordered so that MIN_OF() is AND, and MAX_OF() is OR. */
enum truth { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES };

enum truth condition_evaluate(const struct macros *macros, const struct terms *terms);

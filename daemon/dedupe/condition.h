/*
 * Evaluates the condition of an #if, but only where all compilers give the same answer. They differ
 * in the width and sign of numbers, in the precedence of ^, and in the macros that they define.
 */
#pragma once

#include "daemon/dedupe/macros.h"

/* The order matters: the lesser of two values is the truth of both together. */
enum truth { TRUTH_NO, TRUTH_MAYBE, TRUTH_YES };

enum truth condition_evaluate(const struct macros *macros, const struct terms *terms);

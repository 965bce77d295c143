/*
 * The part of strict validation that does not link the validator.
 *
 * A verdict is a result without an artifact: a success, a success whose `cause` says why the
 * module could not be judged, or a failure.
 */
#pragma once

#include "proto/result.h"

/* Returns whether the request asks for `result` to be validated. */
bool verdict_is_needed(const struct request *request, const struct result *result);

/* Returns the request's target environment as glslc's flags, the form that the validator takes. */
struct strings verdict_target_flags(struct arena *arena, const struct request *request);

/* Fails `result`, or notes that it was not validated, as the verdict says. */
void verdict_apply(struct result *result, const struct result *verdict);

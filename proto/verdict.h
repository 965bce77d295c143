/*
 * The part of strict validation that does not link the validator.
 *
 * A verdict is a result without an artifact: a success, a success whose `cause` says why the
 * module could not be judged, or a failure.
 */
#pragma once

#include "proto/result.h"

/* Whether `result` is one that the request wants validated. */
bool verdict_is_needed(const struct request *request, const struct result *result);

/* The request's target environment, as glslc's flags, which is how the validator takes it. */
struct strings verdict_target_flags(struct arena *arena, const struct request *request);

/* Fails `result`, or notes that it was not validated, as the verdict says. */
void verdict_apply(struct result *result, const struct result *verdict);

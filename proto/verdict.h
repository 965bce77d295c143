/*
 * The part of strict validation that does not need the validator's library, SPIRV-Tools.
 *
 * A verdict is the validator's answer, as a result without an artifact. It is a success, a success
 * whose `cause` says why the module could not be judged, or a failure.
 */
#pragma once

#include "proto/result.h"

/* Returns whether the request asks for `result` to be validated. */
bool verdict_is_needed(const struct request *request, const struct result *result);

/* Returns the request's target environment as glslc's flags, the form that the validator takes. */
struct strings verdict_target_flags(struct arena *arena, const struct request *request);

/*
 * Applies the verdict to `result`, which becomes a failure if the module is invalid or if glslang
 * did not find the entry point. Otherwise `result` takes the verdict's `cause`.
 */
void verdict_apply(struct result *result, const struct result *verdict);

/* Runs the validator without a daemon. Nothing is cached. */
#pragma once

#include "client/exec/setup.h"
#include "proto/result.h"

/* Validates the module, and returns a verdict as proto/verdict.h describes it. */
struct result validate_module(struct arena *arena, const struct setup *setup,
                              const struct strings *target_flags, struct slice module);

/* Validates `result` and applies the verdict to it, if the request asks for validation. */
void validate_result(struct arena *arena, const struct setup *setup, const struct request *request,
                     struct result *result);

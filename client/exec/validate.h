/* Runs the validator without a daemon. Nothing is cached. */
#pragma once

#include "client/exec/setup.h"
#include "proto/result.h"

/* Returns a verdict, as proto/verdict.h describes it. */
struct result validate_module(struct arena *arena, const struct setup *setup,
                              const struct strings *target_flags, struct slice module);

/* Applies the verdict to `result`, if the request wants one. */
void validate_result(struct arena *arena, const struct setup *setup, const struct request *request,
                     struct result *result);

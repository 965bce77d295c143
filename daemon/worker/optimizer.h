/*
 * Skips the optimizer when the daemon already has its output.
 *
 * libshaderc has no call that only optimizes, and the passes and options it uses differ between
 * versions. So the worker stands in for the one function that libshaderc calls to run them. It
 * either forwards the call untouched, or does nothing and puts the stored module in place of the
 * result. Where a library calls that function directly, the stand-in never runs and nothing is
 * skipped.
 */
#pragma once

#include "proto/base/arena.h"

struct cxx_optimizer;
struct cxx_vector;
struct cxx_optimizer_options;

/* spvtools::Optimizer::Run, whose symbol is OPTIMIZER_RUN_SYMBOL. */
typedef bool optimizer_run_fn(const struct cxx_optimizer *self, const uint32_t *words, size_t count,
                              struct cxx_vector *output, struct cxx_optimizer_options *options);

/* Names the function that is being stood in for. */
void optimizer_init(optimizer_run_fn *real);

/* The stand-in. Each worker program's link gives it the symbol that libshaderc calls. */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
optimizer_run_fn optimizer_run;

/* Lets the next run be skipped. */
void optimizer_arm(struct arena *arena);

/* The module that takes the place of the result; empty if the optimizer was not skipped. */
struct slice optimizer_disarm(void);

/*
 * Skips the optimizer when the daemon already has the optimizer's output.
 *
 * libshaderc has no call that only optimizes, and its passes and options differ between versions.
 * The worker therefore replaces the one function that libshaderc calls to run the passes. The
 * replacement asks the daemon for a stored optimized module. If there is one, the passes are
 * skipped and that module becomes the result. Otherwise the call is forwarded unchanged. If a
 * library calls the original function directly, the replacement never runs and nothing is skipped.
 */
#pragma once

#include "proto/base/arena.h"

struct cxx_optimizer;
struct cxx_vector;
struct cxx_optimizer_options;

/* spvtools::Optimizer::Run, whose symbol is OPTIMIZER_RUN_SYMBOL. */
typedef bool optimizer_run_fn(const struct cxx_optimizer *self, const uint32_t *words, size_t count,
                              struct cxx_vector *output, struct cxx_optimizer_options *options);

/* Sets the real function, to which optimizer_run() forwards its calls. */
void optimizer_init(optimizer_run_fn *real);

/*
 * The replacement for spvtools::Optimizer::Run. Each libshaderc worker is linked so that
 * libshaderc's call reaches this function.
 */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
optimizer_run_fn optimizer_run;

/* Lets the next call of optimizer_run() use a stored module, which is then allocated in `arena`. */
void optimizer_arm(struct arena *arena);

/*
 * Ends what optimizer_arm() began. Returns the stored module that replaces the result, or an empty
 * slice if the optimizer was not skipped.
 */
struct slice optimizer_disarm(void);

/* Makes one variant in a batch: its compile, any retry that the spec allows, and its steps. */
#pragma once

#include "client/exec/batch.h"
#include "client/variant/steps.h"

/*
 * In a define's value, {N} may mean the axis N or a GLSL initializer list. A variant that fails
 * with the braces expanded is therefore retried with them kept. If that fails too, it is compiled
 * with them expanded again, so that the first error is the one shown.
 */
enum brace_attempt { TRYING_EXPANDED, TRYING_KEPT, BACK_TO_EXPANDED };

/* The state of one variant while it is being made. Initialize it with zeros. */
struct variant_task {
    struct task task; /* the task to give to the batch */
    struct arena arena;

    /* The caller sets these before variant_task_start(). The spec may live in `arena`. */
    struct variant_spec spec;
    struct setups *setups;
    struct sources *sources;
    struct source *text; /* the source in memory; null to read it from `spec.source` */

    enum brace_attempt braces;
    bool is_unoptimized;
    struct step_run steps;
};

/*
 * Prepares `variant->task` for a batch. If the source or the compiler is missing, the task has
 * already failed on return.
 */
void variant_task_start(struct variant_task *variant);

/* Call this instead of variant_task_start() to make the task fail with the message `problem`. */
void variant_task_refuse(struct variant_task *variant, const char *problem);

/* The `review` operation for a feed whose tasks are all variant tasks. */
void variant_task_review(struct feed *feed, struct task *task);

/*
 * Call this first in the feed's `finish`. Afterwards `variant->task` is the compile's task. Its
 * reply holds the final module and the steps' messages too, and counts as cached only if the
 * compile and every step were cached.
 */
void variant_task_finish(struct variant_task *variant);

/* Returns notes for the user, one line each, on any retry that a successful variant needed. */
struct strings variant_task_notes(struct variant_task *variant);

void variant_task_close(struct variant_task *variant);

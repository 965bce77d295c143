/* Makes one variant in a batch: its compile, any second attempt that the spec allows, and its
 * steps. */
#pragma once

#include "client/exec/batch.h"
#include "client/variant/steps.h"

/*
 * A define's value such as {N} was an initializer list before it could name an axis. A variant that
 * fails is therefore tried with such braces kept. If that fails too, the first error is shown.
 */
enum brace_attempt { TRYING_EXPANDED, TRYING_KEPT, BACK_TO_EXPANDED };

/* Start from a zero-filled struct. */
struct variant_task {
    struct task task; /* for the batch */
    struct arena arena;

    /* The caller sets these before variant_task_start(). The spec may live in `arena`. */
    struct variant_spec spec;
    struct setups *setups;
    struct sources *sources;
    struct source *text; /* the source, if it is not to be read from its path; or null */

    enum brace_attempt braces;
    bool is_unoptimized;
    struct step_run steps;
};

/* Makes `task` ready for a batch. It is done already if its source or its compiler is missing. */
void variant_task_start(struct variant_task *variant);

/* Instead of that, makes it a task that has failed because of `problem`. */
void variant_task_refuse(struct variant_task *variant, const char *problem);

/* The `review` operation for a feed whose tasks are all variant tasks. */
void variant_task_review(struct feed *feed, struct task *task);

/*
 * Call it first in the feed's `finish`. Then `task` is the compile's, but its reply has the module
 * and the messages that the steps left, and counts as cached only if every step was.
 */
void variant_task_finish(struct variant_task *variant);

/* Returns what the user should know of how a successful variant was made: a line for each fact. */
struct strings variant_task_notes(struct variant_task *variant);

void variant_task_close(struct variant_task *variant);

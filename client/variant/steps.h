/*
 * Runs a variant's steps in the place that its compile had in the batch. While a step runs, the
 * compile's task is set aside. It comes back with the step's outcome added to its reply.
 */
#pragma once

#include "client/exec/setups.h"
#include "client/variant/spec.h"

/* Start from a zero-filled struct. */
struct step_run {
    VEC(struct slice) files; /* the bytes from each finished step that has an output */

    size_t next;
    bool is_running;
    struct task compile;
    struct source *module; /* what the next step reads; null until a step needs it */
};

/* If `task` has succeeded and a step is left, makes `task` the next step's task. */
void step_run_begin(struct step_run *run, struct task *task, const struct variant_spec *spec,
                    struct setups *setups);

/* If `task` is a step's, which must then be done, makes it the compile's task again. */
void step_run_end(struct step_run *run, struct task *task, const struct variant_spec *spec);

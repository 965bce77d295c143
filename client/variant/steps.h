/*
 * Runs a variant's steps after its compile. Each step reuses the compile's struct task, and so
 * keeps its position in the batch. The compile's task is saved while a step runs, and is then
 * restored with the step's outcome added to its reply.
 */
#pragma once

#include "client/exec/setups.h"
#include "client/variant/spec.h"

/* The progress of one variant through its steps. Initialize it with zeros. */
struct step_run {
    VEC(struct slice) files; /* the bytes from each finished step that has an output */

    size_t next;
    bool is_running;
    struct task compile;
    struct source *module; /* what the next step reads; null until a step needs it */
};

/*
 * If `task` has succeeded and a step remains, saves `task` and replaces it with that step's task.
 */
void step_run_begin(struct step_run *run, struct task *task, const struct variant_spec *spec,
                    struct setups *setups);

/*
 * If a step is running, restores `task` to the compile's task and adds the step's outcome to it.
 * The step must have finished.
 */
void step_run_end(struct step_run *run, struct task *task, const struct variant_spec *spec);

/* All that a manifest's build writes: its modules, the embedded set and the depfile. */
#pragma once

#include "client/build/outputs/depfile.h"
#include "client/build/outputs/output_folder.h"
#include "client/build/plan.h"

struct manifest_outputs {
    struct build *build;
    const struct plan *plan;
    struct output_folder folder;
    struct embed embed;
    struct depfile depfile;
    struct strings listed_folders; /* of outputs, which the depfile has as prerequisites */
    bool is_committed;
};

/* Touches no file. Returns a clash between names in C, or null. Close it either way. */
const char *manifest_outputs_init(struct manifest_outputs *outputs, struct build *build,
                                  const struct plan *plan);
void manifest_outputs_close(struct manifest_outputs *outputs);

/* Stages the module of the plan's variant `index`. Returns whether its file will change. */
bool manifest_outputs_add_module(struct manifest_outputs *outputs, size_t index,
                                 struct slice module);

/* Notes, for the depfile, the files that a compile read. */
void manifest_outputs_add_inputs(struct manifest_outputs *outputs, struct task *task,
                                 const struct compile_flags *flags);

/* Writes everything. Returns why it could not start, or null; see the folder's `error` too. */
const char *manifest_outputs_commit(struct manifest_outputs *outputs);

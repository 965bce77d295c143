/* All that a manifest's build writes: its modules, the embedded set and the depfile. */
#pragma once

#include "client/sets/outputs/depfile.h"
#include "client/sets/outputs/output_folder.h"
#include "client/sets/plan.h"

struct manifest_outputs {
    struct build *build;
    const struct plan *plan;
    struct output_folder folder;
    struct embed embed;
    size_t
        *first_embedded; /* by variant: the index of its own file, which its steps' files follow */
    struct depfile depfile;
    struct strings listed_folders; /* of outputs, which the depfile has as prerequisites */
    /* The output files that could be taken for sources, and that exist already, by real path. */
    struct table replaced_texts;
    struct table checked_inputs; /* the paths that were looked up in `replaced_texts` */
    const char *input_error;     /* names an input that an output would replace */
    bool is_committed;
};

/*
 * Makes the plan, checks all the names that the build would write, and locks the output folder.
 * The plan holds sources that were read under that lock: a build that had to wait must not write
 * the modules of older ones. Returns a mistake, or null. Close the struct either way.
 */
const char *manifest_outputs_open(struct manifest_outputs *outputs, struct build *build,
                                  struct plan *plan);
void manifest_outputs_close(struct manifest_outputs *outputs);

/*
 * Stages `module` for the plan's variant `index`. `unstripped` is that module before any --strip.
 * Returns whether its file will change.
 */
bool manifest_outputs_add_module(struct manifest_outputs *outputs, size_t index,
                                 struct slice module, struct slice unstripped);

/* The same for one of the variant's `step_files`. */
bool manifest_outputs_add_step_file(struct manifest_outputs *outputs, size_t variant_index,
                                    size_t file_index, struct slice bytes);

/* Notes the files that a compile read. The depfile lists them, and no output may replace one. */
void manifest_outputs_add_inputs(struct manifest_outputs *outputs, struct task *task,
                                 const struct compile_flags *flags);

/* Writes everything. Returns why it could not start, or null; see the folder's `error` too. */
const char *manifest_outputs_commit(struct manifest_outputs *outputs);

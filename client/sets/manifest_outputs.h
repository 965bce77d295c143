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
    /* For each variant, the index of its module in `embed.files`. The files of its steps follow. */
    size_t *first_embedded;
    struct depfile depfile;
    struct strings listed_folders; /* the output folders that the depfile lists as prerequisites */
    /*
     * The real paths of existing files that a step's file, or a target other than SPIR-V, would
     * replace. Such a file might be one of the build's sources.
     */
    struct table replaced_texts;
    struct table checked_inputs; /* the paths that were looked up in `replaced_texts` */
    const char *input_error;     /* names an input that an output would replace */
    bool is_committed;
};

/*
 * Makes the plan, checks all the names that the build would write, and locks the output folder. The
 * plan's sources are current as of taking the lock, so that a build that had to wait does not write
 * modules of outdated sources. Returns an error message, or null. Close the struct either way.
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

/* Works like manifest_outputs_add_module(), for one of the variant's `step_files`. */
bool manifest_outputs_add_step_file(struct manifest_outputs *outputs, size_t variant_index,
                                    size_t file_index, struct slice bytes);

/* Notes the files that a compile read. The depfile lists them, and no output may replace one. */
void manifest_outputs_add_inputs(struct manifest_outputs *outputs, struct task *task,
                                 const struct compile_flags *flags);

/*
 * Writes all outputs. Returns an error message if it failed before the folder's commit, and
 * otherwise null. An error in the commit itself is in `outputs->folder.error`.
 */
const char *manifest_outputs_commit(struct manifest_outputs *outputs);

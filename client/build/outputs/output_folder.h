/*
 * A build's output folder, changed all at once or not at all. Files that differ are staged, and
 * are moved into place by the commit; those that do not keep their times.
 *
 * A hidden record lists the modules that one manifest put there, so that no other file is removed:
 *
 *   record ::= (hash of the module, in hexadecimal, " " file name "\n")*
 */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"
#include "proto/platform/handle.h"

struct output_folder {
    struct arena arena;
    const char *folder;
    const char *staging;
    const char *record_name;
    struct handle lock;
    struct strings staged; /* file names; in `staging`, each file is named by its index */
    struct table modules;  /* file names that are not to be removed */
    struct buf record;
    size_t written; /* modules */
    size_t removed;
    bool is_partial;   /* set it to keep the modules that were not added */
    const char *error; /* the first; after it nothing more is done */
};

/* Makes the folder, and waits for any other build into it. Check `error`, and close it. */
void output_folder_open(struct output_folder *outputs, const char *folder,
                        const char *manifest_path);

/* Returns whether the module differs from the file that is there. */
bool output_folder_add_module(struct output_folder *outputs, const char *variant_name,
                              struct slice module);
void output_folder_add_file(struct output_folder *outputs, const char *name, struct slice bytes);

/* Puts the staged files in place, in their order, and removes the modules that were not added. */
void output_folder_commit(struct output_folder *outputs);

/* Drops whatever was not committed. */
void output_folder_close(struct output_folder *outputs);

/*
 * A build's output folder. Files that differ are staged, and the commit moves them into place once
 * it knows that it can move them all. Files that do not differ keep their times.
 *
 * A hidden record lists the files that one manifest's variants put there, so that no other file is
 * ever removed:
 *
 *   record ::= (hash of the file's bytes, in hexadecimal, " " file name "\n")*
 *
 * While a commit moves files, the record holds both the old lines and the new ones. A later build
 * therefore recognizes every file that an interrupted commit left behind.
 */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"
#include "proto/platform/handle.h"

/* A zero-filled struct is closed. */
struct output_folder {
    struct arena arena;
    const char *folder;
    const char *staging;
    const char *record_name;
    struct handle lock;
    struct strings staged; /* file names; in `staging`, each file is named by its index */
    struct table kept;     /* file names that are not to be removed */
    struct buf record;
    size_t written; /* recorded files */
    size_t removed;
    bool has_waited;   /* for the lock */
    bool is_partial;   /* set it to keep the recorded files that were not added */
    const char *error; /* the first; after it nothing more is done */
};

/*
 * Makes the folder and locks it. If another build has the lock, this says so on standard error, and
 * waits. Check `error`, and close the struct either way.
 */
void output_folder_open(struct output_folder *outputs, const char *folder,
                        const char *manifest_path);

/*
 * Stages a variant's file, which a later build removes if the variant has gone. Returns whether
 * the bytes differ from those in the folder.
 */
bool output_folder_add_recorded(struct output_folder *outputs, const char *name,
                                struct slice bytes);

/* Stages a file that is never removed. */
void output_folder_add_file(struct output_folder *outputs, const char *name, struct slice bytes);

/* Puts the staged files in place, in their order, and removes the recorded ones that have gone. */
void output_folder_commit(struct output_folder *outputs);

/* Drops whatever was not committed, and unlocks the folder. */
void output_folder_close(struct output_folder *outputs);

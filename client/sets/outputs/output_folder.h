/*
 * A build's output folder. New and changed files are first written to a staging folder. The commit
 * moves them into place once it knows that it can move them all. Unchanged files keep their
 * modification times. A hidden file, the record, lists the files that one manifest's variants put
 * in the folder, so that no other file is ever removed:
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

/* The folder's lock and its pending changes. A zero-filled struct is safe to close. */
struct output_folder {
    struct arena arena;
    const char *folder;
    const char *staging;
    const char *record_name;
    struct handle lock;
    struct strings staged; /* file names; in `staging`, each file is named by its index */
    struct table kept;     /* file names that are not to be removed */
    struct buf record;
    size_t written; /* how many of the variants' files were new or changed */
    size_t removed;
    bool has_waited;   /* another build held the lock at first */
    bool is_partial;   /* set by the caller to keep recorded files that this build did not add */
    const char *error; /* the first error, after which nothing more is written */
};

/*
 * Makes the folder and locks it. If another build has the lock, this says so on standard error, and
 * waits. Check `error`, and close the struct either way.
 */
void output_folder_open(struct output_folder *outputs, const char *folder,
                        const char *manifest_path);

/*
 * Stages a variant's file and records it, so that a later build removes the file if the variant no
 * longer exists. Returns whether the bytes differ from those in the folder.
 */
bool output_folder_add_recorded(struct output_folder *outputs, const char *name,
                                struct slice bytes);

/* Stages a file without recording it, so that no later build removes it. */
void output_folder_add_file(struct output_folder *outputs, const char *name, struct slice bytes);

/*
 * Moves the staged files into place, in the order in which they were added. Then removes the files
 * that an earlier build recorded and this one did not add.
 */
void output_folder_commit(struct output_folder *outputs);

/* Drops whatever was not committed, and unlocks the folder. */
void output_folder_close(struct output_folder *outputs);

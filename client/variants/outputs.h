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

struct outputs {
    struct arena arena;
    const char *folder;
    const char *staging;
    const char *record_name;
    int lock_fd;
    struct strings staged; /* file names; each waits under its index */
    struct table modules;  /* file names that are not to be removed */
    struct buf record;
    size_t written; /* modules */
    size_t removed;
    const char *error; /* the first; after it nothing more is done */
};

/* Makes the folder, and waits for any other build into it. Check `error`, and close it. */
void outputs_open(struct outputs *outputs, const char *folder, const char *manifest_path);

void outputs_add_module(struct outputs *outputs, const char *variant_name, struct slice module);
void outputs_add_file(struct outputs *outputs, const char *name, struct slice bytes);

/* Puts the staged files in place, in their order, and removes the modules that were not added. */
void outputs_commit(struct outputs *outputs);

/* Drops whatever was not committed. */
void outputs_close(struct outputs *outputs);

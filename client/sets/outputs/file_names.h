/* The names of all the files that one build writes, checked against each other before it starts. */
#pragma once

#include "proto/base/arena.h"
#include "proto/base/table.h"

/* The output files added so far, and the folders on their paths. Initialize it with zeros. */
struct file_names {
    struct table files;
    struct table folders;
};

/*
 * Adds a path below the output folder. Returns an error message if it clashes with an earlier file
 * or folder, and otherwise null.
 */
const char *file_names_add(struct file_names *names, struct arena *arena, const char *name);

void file_names_close(struct file_names *names);
